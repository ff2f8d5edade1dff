"""`handout.json`: what an exercise in a handout knows in place of `solutions/`."""

import json
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.languages.base import Definition

NAME = "handout.json"
FORMAT = 1


@dataclass(frozen=True)
class Handout:
    wanted: dict[str, Definition]
    shares: list[Fraction]
    """The points of each rule, then of each example."""
    keys: list[dict[str, Any]]
    """Of the practice questions only."""
    practice: dict[str, Any]
    """As `feedback/store.py` writes it, with public cases only."""

    def to_text(self) -> str:
        data = {
            "format": FORMAT,
            "note": "Written by `grade handout`. Do not edit.",
            "wanted": [asdict(each) for each in self.wanted.values()],
            "shares": list(map(str, self.shares)),
            "keys": self.keys,
            "practice": self.practice,
        }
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
            return cls(wanted, list(map(Fraction, data["shares"])), data["keys"], data["practice"])
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            raise damaged(path) from None


def damaged(path: Path) -> UsageError:
    return UsageError(f"{path}: this file has been changed. Copy it again from the handout.")


def _checksum(data: dict[str, Any]) -> int:
    """Against accidents. Nothing on a student's machine is proof against more."""
    import zlib

    return zlib.crc32(json.dumps(data, sort_keys=True).encode())


def _definition(parameters: list[str] | None, **fields: Any) -> Definition:
    return Definition(parameters=None if parameters is None else tuple(parameters), **fields)
