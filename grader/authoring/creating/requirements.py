"""The packages and pytest plugins that a teacher's code needs."""

import ast
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import product

from grader.authoring.creating.teacher_files import OF_THE_GRADER, TeacherFile, is_installed
from grader.course.syntax import Syntax
from grader.errors import UsageError
from grader.installing import install_command

_PLUGINS = {
    "pytest_mock": {"mocker", "class_mocker", "module_mocker", "session_mocker"},
    "pytest_asyncio": {"mark.asyncio", "asyncio_mode"},
    "anyio": {"mark.anyio"},
    "pytest_freezer": {"freezer"},
    "pyfakefs": {"fs"},
    "pytest_console_scripts": {"script_runner"},
    "pytest_order": {"mark.order"},
}
"""By the fixtures, marks and settings with which a suite uses each, and never imports it."""


def packages_for(
    codes: Sequence[TeacherFile], own: set[str], settings: Mapping[str, bytes]
) -> list[str]:
    """The installed packages and plugins that they use. Raises UsageError for a missing one."""
    local = {step.removesuffix(".py") for name in own for step in name.split("/")}
    known = local | OF_THE_GRADER | sys.stdlib_module_names | {"", "__main__"}
    found = {name.partition(".")[0] for each in codes for name in each.imported()} - known
    required = {n.partition(".")[0]: each for each in codes for n in each.required()}
    nodes = [(each, node) for each in codes for node in ast.walk(each.tree)]
    functions = [(e, n) for e, n in nodes if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))]
    signs = {a.arg: e for e, n in functions if n.name.startswith("test") for a in n.args.args}
    signs = {name: e for name, e in signs.items() if all(n.name != name for _, n in functions)}
    signs |= {name: each for each in codes for name in Syntax.of([each.tree]).dotted}
    for code, data in product(codes[:1], settings.values()):
        signs |= dict.fromkeys(re.findall(r"\w+", data.decode(errors="replace")), code)
    for plugin, words in _PLUGINS.items():
        if (used := words & signs.keys()) and (is_installed(plugin) or "pytest" in plugin):
            required[plugin] = signs[min(used)]
            found.add(plugin)
    for name in sorted(found & required.keys()):
        if not is_installed(name):
            raise UsageError(
                f"{required[name].path} needs {name}, which is neither installed nor beside it. "
                "Nothing was written. If students write it, give it with another --solution. "
                f"If it is a package: {install_command(name)}"
            )
    return sorted(filter(is_installed, found))
