"""Converts tests that were written for another tool into a pytest suite, for `grade new`.

Each module for a tool has `recognises`, which looks at one path that was given to `--tests`, and
`convert`, which returns a `ConvertedSuite` (`converted.py`). That has a short test for each of the
tool's checks or questions. Those tests call an adapter (`adapters/`), which is copied beside them.
No recipe runs the teacher's code, and none needs its tool to be installed.
"""

from collections.abc import Sequence
from pathlib import Path

from grader.authoring.creating.recipes import check50, cs188, okpy, tmc
from grader.authoring.creating.recipes.converted import ConvertedSuite
from grader.authoring.creating.teacher_files import TeacherFile
from grader.errors import UsageError

_RECIPES = (check50, okpy, tmc, cs188)


def convert(paths: Sequence[Path], solutions: Sequence[TeacherFile]) -> ConvertedSuite | None:
    """Return the tests at `paths` as a pytest suite, or None if they are not for another tool.

    Raise UsageError if they use a feature that is not supported.
    """
    for recipe in _RECIPES:
        if own := [path for path in paths if recipe.recognises(path)]:
            if others := [path for path in paths if path not in own]:
                raise UsageError(
                    f"{own[0]} has tests from {recipe.TOOL}, and {others[0]} does not. Give "
                    "--tests one kind of tests. You can add others to the exercise afterwards."
                )
            converted: ConvertedSuite = recipe.convert(own, solutions)
            return converted
    return None
