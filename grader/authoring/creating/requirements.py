"""Finds the installed packages and pytest plugins that a teacher's code needs."""

import ast
import re
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec

from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.syntax import Syntax
from grader.errors import UsageError
from grader.installing import install_command

ALWAYS_AVAILABLE = {"pytest", "_pytest", "grader", "pytest_timeout", "gradescope_utils"}
"""The packages that come with Plygrade, so that an exercise never has to list them."""
_PLUGINS = {
    "pytest_mock": {"mocker", "class_mocker", "module_mocker", "session_mocker"},
    "pytest_asyncio": {"mark.asyncio", "asyncio_mode"},
    "anyio": {"mark.anyio"},
    "pytest_freezer": {"freezer"},
    "pyfakefs": {"fs"},
    "pytest_console_scripts": {"script_runner"},
    "pytest_order": {"mark.order"},
}
"""For each plugin, the fixtures, markers and config keys that a suite uses without an import."""


def is_installed(module: str) -> bool:
    """Return whether the module is in the standard library or in an installed package."""
    package = _top_package(module)
    if not package:
        return False
    if package in sys.stdlib_module_names:
        return True
    spec = find_spec(package)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return bool(re.search("(site|dist)-packages", str(places)))


def packages_needed(
    code: Sequence[TeacherFile], own_files: set[str], config: Mapping[str, bytes]
) -> list[str]:
    """Return the sorted names of the installed packages and pytest plugins that the code uses.

    `own_files` are the paths of the teacher's own files, and `config` holds pytest's config file.
    Raise UsageError if the code cannot run without a package that is not installed.
    """
    own_modules = {part.removesuffix(".py") for name in own_files for part in name.split("/")}
    ignored = own_modules | ALWAYS_AVAILABLE | sys.stdlib_module_names | {"", "__main__"}
    used = {_top_package(module) for file in code for module in file.imported_modules()} - ignored
    required_by = {_top_package(name): file for file in code for name in file.required_modules()}

    file_by_word = _words_that_may_use_plugins(code, config)
    for plugin, words in _PLUGINS.items():
        words_used = words & file_by_word.keys()
        if words_used and (is_installed(plugin) or "pytest" in plugin):
            required_by[plugin] = file_by_word[min(words_used)]
            used.add(plugin)

    for name in sorted(used & required_by.keys()):
        if not is_installed(name):
            raise UsageError(
                f"{required_by[name].path} needs {name}, which is neither installed nor beside it. "
                "Nothing was written. If students write it, give it with another --solution. "
                f"If it is a package: {install_command(name)}"
            )
    return sorted(filter(is_installed, used))


def _top_package(module: str) -> str:
    return module.partition(".")[0]


def _words_that_may_use_plugins(
    code: Sequence[TeacherFile], config: Mapping[str, bytes]
) -> dict[str, TeacherFile]:
    """Return the words that could show a need for a pytest plugin, each with a file that uses it.

    They are the tests' fixtures, dotted names such as `mark.asyncio`, and the words in pytest's
    config file. A fixture that the code defines itself is left out, because it needs no plugin.
    """
    functions = [
        (file, node)
        for file in code
        for node in ast.walk(file.tree)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
    ]
    defined = {function.name for _, function in functions}
    file_by_word: dict[str, TeacherFile] = {}
    for file, function in functions:
        if function.name.startswith("test"):
            fixtures = {parameter.arg for parameter in function.args.args} - defined
            file_by_word |= dict.fromkeys(fixtures, file)
    for file in code:
        file_by_word |= dict.fromkeys(Syntax.of([file.tree]).dotted, file)
    if code:
        for data in config.values():
            words = re.findall(r"\w+", data.decode(errors="replace"))
            file_by_word |= dict.fromkeys(words, code[0])
    return file_by_word
