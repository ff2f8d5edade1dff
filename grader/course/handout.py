"""`handout.json`: what an exercise in a handout knows in place of `solutions/`."""

import json
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.course.languages.base import Definition
from grader.errors import UsageError
from grader.host.listed_test import ListedTest

NAME = "handout.json"
FORMAT = 1


@dataclass(frozen=True)
class Handout:
    wanted: dict[str, Definition]
    shares: list[Fraction]
    """The points of each rule, each example, each match and each visible test."""
    keys: list[dict[str, Any]]
    """Of the practice questions only."""
    practice: dict[str, Any]
    """As `feedback/store.py` writes it, with public cases only."""
    tests: list[ListedTest] = field(default_factory=list)
    homes: dict[str, str] = field(default_factory=dict)
    """Among several files, the one that each wanted name belongs in."""
    is_script: bool = False

    def to_text(self) -> str:
        data: dict[str, Any] = {
            "format": FORMAT,
            "note": "Written by `grade handout`. Do not edit.",
            "wanted": [asdict(each) for each in self.wanted.values()],
            "shares": list(map(str, self.shares)),
            "keys": self.keys,
            "practice": self.practice,
        }
        more = {
            "tests": list(map(asdict, self.tests)),
            "homes": self.homes,
            "script": self.is_script,
        }
        data |= {key: value for key, value in more.items() if value}
        return json.dumps({**data, "checksum": _checksum(data)}) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Handout":
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise UsageError(
                    f"{path}: this is format {data['format']}, and this Plygrade reads up to "
                    f"format {FORMAT}. Upgrade Plygrade."
                )
            if data.pop("checksum") != _checksum(data):
                raise ValueError
            wanted = {each["name"]: _definition(**each) for each in data["wanted"]}
            shares = list(map(Fraction, data["shares"]))
            tests = [ListedTest(**each) for each in data.get("tests", ())]
            more = data.get("homes", {}), data.get("script", False)
            return cls(wanted, shares, data["keys"], data["practice"], tests, *more)
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            raise damaged(path) from None


def damaged(path: Path) -> UsageError:
    return UsageError(f"{path}: this file has been changed. Copy it again from the handout.")


def _checksum(data: dict[str, Any]) -> int:
    """A checksum that detects accidental edits. It cannot stop deliberate ones."""
    import zlib

    return zlib.crc32(json.dumps(data, sort_keys=True).encode())


def _definition(parameters: list[str] | None, **fields: Any) -> Definition:
    return Definition(parameters=None if parameters is None else tuple(parameters), **fields)
