"""The recipe for CS50's check50. Each check becomes a test that is worth one point."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.authoring.creating.recipes.converted import (
    ConvertedSuite,
    WrittenTest,
    adapter_files,
    only_one,
    unsupported,
    write_test_file,
)
from grader.authoring.creating.teacher_files import TeacherFile
from grader.authoring.creating.watched_files import read_nearby_files
from grader.course.syntax import Syntax, text_of
from grader.errors import UsageError

if TYPE_CHECKING:
    import yaml

TOOL = "check50"
_CONFIG_NAMES = (".cs50.yml", ".cs50.yaml")
_IMPORT = re.compile(r"(?m)^(from|import) check50\b")
_FOLDER = "check50_checks"
_DEFAULT_TIMEOUT = 60
_SUPPORTED = {
    *("check", "hidden", "exists", "include", "hash", "log", "data", "run", "EOF"),
    *("Failure", "Mismatch", "Missing", "regex", "regex.decimal"),
    *("py", "py.import_", "py.compile", "py.append_code"),
}
_HEADER = f'''
"""Each test runs one check of {_FOLDER}/__init__.py, after the checks that it depends on."""

import check50
import {_FOLDER} as checks
import pytest

pytestmark = pytest.mark.fresh_host
'''


def recognises(path: Path) -> bool:
    """Return whether the path is a file of checks, its config file, or the folder of either."""
    if path.is_dir():
        has_config = any("check50" in text_of(path / name) for name in _CONFIG_NAMES)
        return has_config or recognises(path / "__init__.py")
    return path.name in _CONFIG_NAMES or bool(_IMPORT.search(text_of(path)))


def convert(paths: Sequence[Path], solutions: Sequence[TeacherFile]) -> ConvertedSuite:
    """Return a suite with a test for each check."""
    checks = TeacherFile.read(_checks_file(only_one(paths, "sets of checks")))
    uses = dict(_api_uses(checks.tree))
    for node, name in uses.items():
        if name not in _SUPPORTED:
            fix = "Only checks of Python programs, all in one file, can be converted."
            raise unsupported(checks.path, node.lineno, f"check50.{name}", fix)
    declared = _declared_checks(checks, uses)
    root, folder = solutions[0].absolute_path.parent, checks.absolute_path.parent
    reference = {file.path.name: file for file in solutions}
    match _strings_passed_to("exists", checks, uses), solutions:
        case [only_file], [solution] if only_file.endswith(".py"):
            reference = {only_file: solution}

    included = _included_files(checks, uses, solutions)
    code = {f"{_FOLDER}/__init__.py": checks}
    for name in included:
        if name.endswith(".py") and name in Syntax.of([checks.tree]).texts:
            code[f"{_FOLDER}/{name}"] = TeacherFile.read(folder / name)
    files = {f"{_FOLDER}/{name}": data for name, data in included.items()}
    tests = [
        WrittenTest(
            name,
            ast.get_docstring(function) or name.replace("_", " "),
            [],
            f"check50.run_check(checks.{name})",
        )
        for name, (function, _) in declared.items()
    ]
    return ConvertedSuite(
        TOOL,
        reference,
        [root, folder],
        write_test_file(root / "test_check50.py", _HEADER, tests),
        files | {name: file.data for name, file in code.items()} | adapter_files("check50"),
        points=len(tests),
        cpu_seconds=max(_timeout(decorator) for _, decorator in declared.values()),
        code=code,
    )


def _checks_file(path: Path) -> Path:
    """Return the Python file that has the checks. A config file may name it."""
    import yaml

    folder = path if path.is_dir() else path.parent
    name = path.name if path.is_file() and path.name not in _CONFIG_NAMES else "__init__.py"
    for config in filter(Path.is_file, (folder / each for each in _CONFIG_NAMES)):
        try:
            settings = _entries(_entries(yaml.compose(text_of(config))).get("check50"))
        except yaml.YAMLError as error:
            problem = " ".join(str(error).split())
            raise UsageError(f"{config} is not valid YAML ({problem}). Correct it.") from None
        for key, node in settings.items():
            line = node.start_mark.line + 1
            if key == "translations":
                raise unsupported(config, line, '"translations"', "Write the checks' texts out.")
            if key == "checks" and not isinstance(node, yaml.ScalarNode):
                fix = "Run `check50 --dev` once, which writes the checks as Python, and remove them"
                raise unsupported(config, line, "a check that is written in YAML", f"{fix} here.")
            if key == "checks" and name == "__init__.py":
                name = node.value
    return folder / name


def _entries(node: object) -> "dict[str, yaml.Node]":
    """Return the nodes in a YAML mapping by their keys, or {} if the node is no mapping."""
    import yaml

    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {str(key.value): value for key, value in pairs}


def _api_uses(tree: ast.Module) -> Iterator[tuple[ast.expr | ast.alias, str]]:
    """Yield each place that imports or uses a name of check50, with that name, as "py.import_"."""
    meanings: dict[str, str] = {}
    for node in ast.walk(tree):
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            continue
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            top, _, name = (prefix + alias.name).partition(".")
            if top != "check50":
                continue
            if name == "*":
                meanings |= {each: each for each in (*_SUPPORTED, "import_checks")}
                continue
            if name:
                yield alias, name
            if prefix or alias.asname:
                meanings[alias.asname or alias.name] = name
            else:
                meanings[top] = ""
    for node in ast.walk(tree):
        if isinstance(node, (ast.Name, ast.Attribute)):
            first, *rest = ast.unparse(node).split(".")
            is_api = first in meanings and all(map(str.isidentifier, rest))
            if is_api and (name := ".".join(filter(None, [meanings[first], *rest]))):
                yield node, name


def _declared_checks(
    checks: TeacherFile, uses: dict[ast.expr | ast.alias, str]
) -> dict[str, tuple[ast.FunctionDef, ast.Call]]:
    """Return each check's function and decorator, by its name. `uses` is from `_api_uses`."""
    unseen = {node for node in uses if uses[node] == "check" and isinstance(node, ast.expr)}
    declared = {}
    for function in checks.tree.body:
        if isinstance(function, ast.FunctionDef):
            match function.decorator_list:
                case [ast.Call() as decorator, *_] if decorator.func in unseen:
                    declared[function.name] = function, decorator
                    unseen.remove(decorator.func)
    if unseen:
        fix = "Write each check as a top-level function, with `@check50.check()` above it."
        line = min(node.lineno for node in unseen)
        raise unsupported(checks.path, line, "a check that is made while the file runs", fix)
    if not declared:
        raise UsageError(f"{checks.path} has no function with `@check50.check()`. Add one.")
    return declared


def _timeout(decorator: ast.Call) -> float:
    """Return the seconds that a check's decorator allows, and at least check50's default."""
    given = [*decorator.args[1:2], *(k.value for k in decorator.keywords if k.arg == "timeout")]
    match given:
        case [ast.Constant(int(seconds) | float(seconds))]:
            return max(seconds, _DEFAULT_TIMEOUT)
    return _DEFAULT_TIMEOUT


def _strings_passed_to(
    function: str, checks: TeacherFile, uses: dict[ast.expr | ast.alias, str]
) -> list[str]:
    """Return the different arguments of a function of check50, with "" for any that is computed."""
    calls = (node for node in ast.walk(checks.tree) if isinstance(node, ast.Call))
    arguments = (each for call in calls if uses.get(call.func) == function for each in call.args)
    return sorted({str(each.value) if isinstance(each, ast.Constant) else "" for each in arguments})


def _included_files(
    checks: TeacherFile, uses: dict[ast.expr | ast.alias, str], solutions: Sequence[TeacherFile]
) -> dict[str, bytes]:
    """Return the files beside the checks that they name, or that are in a folder which they name.

    If the checks compute the name of a file to include, return all the files. No solution is one.
    """
    is_computed = "" in _strings_passed_to("include", checks, uses)
    named = {os.path.normpath(text).split(os.sep)[0] for text in Syntax.of([checks.tree]).texts}
    folder = checks.absolute_path.parent
    left_out = {checks.absolute_path, *(file.absolute_path for file in solutions)}
    return {
        name: data
        for name, data in read_nearby_files([folder]).items()
        if (is_computed or name.partition("/")[0] in named) and folder / name not in left_out
    }
