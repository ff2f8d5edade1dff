"""The recipe for the autograder of Berkeley's CS188. Each question becomes a test.

The course's own autograder.py runs the question, and decides its points.
"""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from grader.authoring.creating.recipes.converted import (
    ConvertedSuite,
    WrittenTest,
    adapter_files,
    line_of,
    only_one,
    place_by_name,
    unsupported,
    write_test_file,
)
from grader.authoring.creating.teacher_files import TeacherFile
from grader.authoring.creating.watched_files import read_nearby_files
from grader.course.syntax import text_of
from grader.errors import UsageError

TOOL = "CS188"
_SCRIPT = "autograder.py"
_PARAMETERS = "projectParams.py"
_CASES = "test_cases"
_SECONDS_PER_QUESTION = 300
_MEMORY_MB = 2048
"""Pacman keeps every state that is explored, so one long game needs more than the default."""
_HEADER = '''
"""Each test runs one question of autograder.py, and earns the points that it gives."""

import pytest
from cs188_questions import grade_question
from gradescope_utils.autograder_utils.decorators import partial_credit

pytestmark = pytest.mark.fresh_host
'''
_NO_EXTRA_CREDIT = "A question earns at most its max_points here, so there is no extra credit."


def recognises(path: Path) -> bool:
    """Return whether the path is an autograder.py of this kind, or the folder that has one."""
    script = path / _SCRIPT if path.is_dir() else path
    beside = (script, script.parent / _PARAMETERS)
    return script.name == _SCRIPT and all(map(Path.exists, beside))


def convert(paths: Sequence[Path], solutions: Sequence[TeacherFile]) -> ConvertedSuite:
    """Return a suite with a test for each question that the autograder runs by default."""
    path = only_one(paths, "autograders")
    folder = path if path.is_dir() else path.parent
    if not (folder / _CASES).is_dir():
        raise UsageError(f"{folder / _CASES} is missing. Put the autograder's test cases there.")
    parameters = TeacherFile.read(folder / _PARAMETERS)
    expected = _parameter(parameters, "STUDENT_CODE_DEFAULT").split(",")
    reference = place_by_name(solutions, expected, parameters.path)
    for name in expected:
        if name not in reference:
            line = line_of(parameters.text, "STUDENT_CODE_DEFAULT")
            message = f"students write {name} too. Give it with another --solution."
            raise UsageError(f"{parameters.path}:{line}: {message}")

    cases = folder / _CASES
    names = _setting(cases / "CONFIG", "order").split() or sorted(p.name for p in cases.iterdir())
    points = {name: _max_points(cases / name) for name in names if _is_question(cases / name)}
    if not any(points.values()):
        raise UsageError(f"{cases} has no question that is worth points. Add one.")
    tests = [
        WrittenTest(
            name,
            f"Question {name}",
            [f"partial_credit({points[name]})"],
            f'grade_question("{name}", set_score)',
            "set_score=None",
        )
        for name in points
    ]
    data = {
        f"{_CASES}/{name}": data
        for name, data in read_nearby_files([cases]).items()
        if name.partition("/")[0] in ("CONFIG", *points)
    }
    modules = (_SCRIPT, _parameter(parameters, "PROJECT_TEST_CLASSES"))
    root = solutions[0].absolute_path.parent
    return ConvertedSuite(
        TOOL,
        reference,
        [root, folder.absolute()],
        write_test_file(root / "test_autograder.py", _HEADER, tests),
        data | adapter_files("cs188_questions"),
        sum(points.values()),
        _SECONDS_PER_QUESTION,
        _MEMORY_MB,
        helpers={name: TeacherFile.read(folder / name) for name in modules},
        can_be_shown=False,
        notes=[_NO_EXTRA_CREDIT],
    )


def _parameter(parameters: TeacherFile, name: str) -> str:
    """Return the text that projectParams.py assigns to this name."""
    for statement in reversed(parameters.tree.body):
        match statement:
            case ast.Assign([ast.Name(target)], ast.Constant(str(text))) if target == name:
                return text
    raise UsageError(f"{parameters.path} does not set {name} to a plain string. Correct it.")


def _setting(config: Path, key: str) -> str:
    """Return the value of a key in a CONFIG file, or "" if the file lacks it."""
    found = re.search(rf'(?m)^{key}\s*:\s*(?:"""([^"]*)"""|"([^"\n]*)")', text_of(config))
    return (found[1] or found[2] or "") if found else ""


def _is_question(folder: Path) -> bool:
    return folder.is_dir() and not folder.name.startswith(".")


def _max_points(question: Path) -> int:
    """Return a question's points. Raise UsageError if its CONFIG cannot be converted."""
    config = question / "CONFIG"
    if _setting(config, "extra_points").strip("0"):
        line = line_of(text_of(config), "extra_points")
        fix = 'Add them to "max_points", and use the class PassAllTestsQuestion.'
        raise unsupported(config, line, '"extra_points"', fix)
    points = _setting(config, "max_points").strip()
    if not points.isdecimal():
        raise UsageError(f'{config} must have a line such as `max_points: "3"`. Add it.')
    return int(points)
