"""The recipe for Helsinki's TestMyCode (TMC). Each name in `@points` becomes a test of one point.

A point is earned if all the tests that have its name pass.
"""

import ast
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.authoring.creating.placement import place_solutions
from grader.authoring.creating.recipes.converted import (
    ConvertedSuite,
    WrittenTest,
    adapter_files,
    line_of,
    unsupported,
    write_test_file,
)
from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.languages.python.outline import last_name
from grader.course.syntax import text_of
from grader.errors import UsageError

TOOL = "TMC"
_IMPORT = re.compile(r"(?m)^(from|import) tmc\b")
_DEFAULT_SECONDS = 10
_HEADER = '''
"""Each test is one of TMC's points. It is earned if all the tests that it lists pass."""

import pytest
from tmc_points import require_passing

pytestmark = pytest.mark.fresh_host
MODULES = {modules}
'''


def recognises(path: Path) -> bool:
    """Return whether the path is a test file that imports `tmc`, or a folder that has one."""
    return any(_IMPORT.search(text_of(file)) for file in _test_files(path))


def _test_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(path.glob("test*.py")) or sorted(path.glob("test/test*.py"))


def convert(paths: Sequence[Path], solutions: Sequence[TeacherFile]) -> ConvertedSuite:
    """Return a suite with a test for each point."""
    files = [TeacherFile.read(file) for path in paths for file in _test_files(path)]
    folder = files[0].absolute_path.parent.parent
    if not (folder / "tmc").is_dir() or any(f.absolute_path.parents[1] != folder for f in files):
        raise UsageError(
            f"{files[0].path} imports tmc, but the tests are not in a folder beside the folder "
            "tmc. Use the exercise as TMC gives it out, with src, test and tmc side by side."
        )
    cpu_seconds = _read_time_limit(Path(os.path.relpath(folder / ".tmcproject.yml")))
    reference, root = place_solutions(solutions, files, ())
    helpers = {file.absolute_path.relative_to(folder).as_posix(): file for file in files}
    modules = {
        name.removesuffix(".py").replace("/", "."): helpers[name] for name in sorted(helpers)
    }

    tests_by_point: dict[str, list[str]] = {}
    for module, file in modules.items():
        for point, test in _points_in(file, file.tree.body, module):
            tests_by_point.setdefault(point, []).append(test)
    if not tests_by_point:
        raise UsageError(f'{files[0].path} gives no points. Put `@points("name")` above a class.')
    tests = [
        WrittenTest(
            point, point, [], f"tests = {_list_literal(names)}\n    require_passing(tests, MODULES)"
        )
        for point, names in tests_by_point.items()
    ]
    for name in {f"{Path(name).parent.as_posix()}/__init__.py" for name in helpers}:
        # Without this file, `test` would be the package of that name in the standard library.
        exists = (folder / name).is_file()
        empty = TeacherFile(folder / name, b"", "", ast.Module([], []))
        helpers[name] = TeacherFile.read(folder / name) if exists else empty
    return ConvertedSuite(
        TOOL,
        reference,
        [root, folder],
        write_test_file(
            root / "test_tmc.py", _HEADER.format(modules=json.dumps(list(modules))), tests
        ),
        adapter_files("tmc_points"),
        len(tests),
        cpu_seconds,
        helpers=helpers,
        can_be_shown=False,
    )


def _list_literal(names: Sequence[str]) -> str:
    """Return source for a list of names, with one on each line, to go inside a function."""
    return "[\n" + "".join(f'        "{name}",\n' for name in names) + "    ]"


def _read_time_limit(config: Path) -> float:
    """Return the seconds that a .tmcproject.yml allows. Raise UsageError if it asks for Django."""
    text = text_of(config)
    if found := re.search(r"(?im)^django\s*:", text):
        fix = "Only tests for unittest can be converted."
        raise unsupported(config, line_of(text, found[0]), '"django"', fix)
    found = re.search(r"(?m)^tests_timeout_ms\s*:\s*(\d+)", text)
    return int(found[1]) / 1000 if found else _DEFAULT_SECONDS


def _points_in(file: TeacherFile, body: list[ast.stmt], owner: str) -> Iterator[tuple[str, str]]:
    """Yield the name of each point, with the full name of a class or method that it is put on."""
    for node in body:
        if not isinstance(node, (ast.ClassDef, ast.FunctionDef)):
            continue
        name = f"{owner}.{node.name}"
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Call) and last_name(decorator.func) == "points":
                for argument in decorator.args:
                    if not isinstance(argument, ast.Constant):
                        feature = "a point whose name is computed"
                        raise unsupported(file.path, argument.lineno, feature, "Write it out.")
                    yield str(argument.value), name
        if isinstance(node, ast.ClassDef):
            yield from _points_in(file, node.body, name)
