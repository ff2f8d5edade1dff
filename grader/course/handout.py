"""Reads and writes `handout.json`.

A handout has no `solutions/` folder. This file holds the facts from there that a student's own
grading needs.
"""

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
    """The contents of one exercise's `handout.json`."""

    wanted: dict[str, Definition]
    """The functions and classes that a student must write."""
    shares: list[Fraction]
    """The points for each rule, example, match against a built-in player, and visible test."""
    keys: list[dict[str, Any]]
    """The answer keys of the practice questions. Marked questions have no key here."""
    practice: dict[str, Any]
    """The practice inputs that students may see, in the JSON form of `course/practice.py`."""
    tests: list[ListedTest] = field(default_factory=list)
    """The visible tests, as they were collected when the handout was made."""
    homes: dict[str, str] = field(default_factory=dict)
    """For an exercise with several files, the file that each name in `wanted` belongs in."""
    is_script: bool = False
    """Whether the reference reads standard input or command-line arguments when imported."""
    cells: list[Any] = field(default_factory=list)
    """For a notebook: its cells and visible tests, in the JSON form of `notebooks/plan.py`."""

    def to_text(self) -> str:
        """Return the text of `handout.json`, with a checksum."""
        data: dict[str, Any] = {
            "format": FORMAT,
            "note": "Written by `grade handout`. Do not edit.",
            "wanted": [asdict(each) for each in self.wanted.values()],
            "shares": list(map(str, self.shares)),
            "keys": self.keys,
            "practice": self.practice,
        }
        optional = {
            "tests": list(map(_test_as_data, self.tests)),
            "homes": self.homes,
            "script": self.is_script,
            "cells": self.cells,
        }
        data |= {key: value for key, value in optional.items() if value}
        return json.dumps({**data, "checksum": _checksum(data)}) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Handout":
        """Read a `handout.json`. Raise UsageError if it was changed, or its format is too new."""
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise UsageError(
                    f"{path}: this is format {data['format']}, and this Plygrade reads up to "
                    f"format {FORMAT}. Upgrade Plygrade."
                )
            if data.pop("checksum") != _checksum(data):
                raise ValueError
            return cls(
                wanted={each["name"]: _definition(**each) for each in data["wanted"]},
                shares=list(map(Fraction, data["shares"])),
                keys=data["keys"],
                practice=data["practice"],
                tests=[ListedTest(**each) for each in data.get("tests", ())],
                homes=data.get("homes", {}),
                is_script=data.get("script", False),
                cells=data.get("cells", []),
            )
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            raise damaged_error(path) from None


def damaged_error(path: Path) -> UsageError:
    """Return the error to raise for a file of a handout that has been changed."""
    return UsageError(f"{path}: this file has been changed. Copy it again from the handout.")


def _test_as_data(test: ListedTest) -> dict[str, Any]:
    return {key: value for key, value in asdict(test).items() if key != "case_id"}


def _checksum(data: dict[str, Any]) -> int:
    """Return a checksum that detects accidental edits. It cannot stop deliberate ones."""
    import zlib

    return zlib.crc32(json.dumps(data, sort_keys=True).encode())


def _definition(parameters: list[str] | None, **fields: Any) -> Definition:
    return Definition(parameters=None if parameters is None else tuple(parameters), **fields)
