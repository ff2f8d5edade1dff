"""Decides which path each solution file and test file gets in the folder that a student works in.

For example, a teacher may keep `answers/example.py` beside tests that say `import clock`. Students
must then write `clock.py`. The paths are read from the tests' code, because the tests cannot run
until the solution is where they expect it.
"""

import ast
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.authoring.creating.named_files import find_named_files
from grader.authoring.creating.requirements import ALWAYS_AVAILABLE, is_installed
from grader.authoring.creating.teacher_files import IMPORTING_FUNCTIONS, TeacherFile
from grader.course.bundles import PYTEST_CONFIG_FILES
from grader.course.code_facts import CodeFacts
from grader.course.languages.python.outline import bound_names
from grader.course.syntax import Syntax
from grader.course.task_names import used_as_code
from grader.errors import UsageError

_TEST_FOLDER_NAMES = ("tests", "test", "testing")
_MAX_TEST_FOLDER_DISTANCE = 3
"""How many folders above a test file are searched for one of the usual names of a test folder."""
_MAX_PACKAGE_DEPTH = 5


def place_solutions(
    solutions: Sequence[TeacherFile], tests: Sequence[TeacherFile], starters: Sequence[TeacherFile]
) -> tuple[dict[str, TeacherFile], Path]:
    """Return the solution files by the paths that the tests expect, and the root of those paths.

    The root is the teacher's folder that corresponds to a student's folder. Raise UsageError if the
    tests use none of the solutions, or if two solutions would get the same path.
    """
    facts = _terms_of(tests)
    helpers = _helpers_of(tests, solutions)
    with_helpers = [*tests, *helpers.values()]
    names = {
        file: _name_from_path(file, tests, facts.suite)
        or _name_from_path(file, with_helpers, _terms_of(with_helpers).suite)
        for file in solutions
    }
    roots = [file.absolute_path.parents[name.count("/")] for file, name in names.items() if name]
    root = min(roots, key=lambda path: len(path.parts), default=solutions[0].absolute_path.parent)

    for file in solutions:
        is_only_and_plain = len(solutions) == 1 and names[file] == file.path.name
        if not names[file] or is_only_and_plain:
            taken = {name for other, name in names.items() if other is not file}
            helper_names = _helpers_to_keep(file, helpers, tests, facts)
            names[file] = (
                _name_from_definitions(file, tests, facts, taken, helper_names) or names[file]
            )
    scripts = {text for text in facts.suite.texts if re.fullmatch(r"[\w/-]+\.py", text)}
    scripts -= _helpers_to_keep(solutions[0], helpers, tests, facts)
    if len(solutions) == len(scripts) == 1 and not names[solutions[0]]:
        names[solutions[0]] = scripts.pop()
    if tests and not (any(names.values()) or starters or facts.runs_script):
        raise UsageError(
            f"{tests[0].path} imports nothing that {solutions[0].path} defines. "
            "Add a line such as `from solution import ...` to the tests."
        )

    placed: dict[str, TeacherFile] = {}
    for file in solutions:
        if names[file]:
            name = names[file]
        elif len(starters) == len(solutions) == 1:
            name = starters[0].path.name
        elif file.absolute_path.is_relative_to(root):
            name = file.absolute_path.relative_to(root).as_posix()
        else:
            name = file.absolute_path.name
        if name in placed:
            raise UsageError(f"Two solutions would both be named {name}. Rename one.")
        placed[name] = file
    return placed, root


def _terms_of(tests: Sequence[TeacherFile]) -> CodeFacts:
    return CodeFacts({}, [file.tree for file in tests])


def _imported_by(tests: Sequence[TeacherFile]) -> set[str]:
    return {module.lstrip(".") for file in tests for module in file.imported_modules()}


def _helpers_of(
    tests: Sequence[TeacherFile], solutions: Sequence[TeacherFile]
) -> dict[str, TeacherFile]:
    """Return the teacher's other modules that the tests import or run, by their paths."""
    own = {file.absolute_path for file in (*tests, *solutions)}
    helpers: dict[str, TeacherFile] = {}
    for test in tests:
        folder = test.absolute_path.parent
        roots = [folder, *(file.absolute_path.parent for file in solutions)]
        if folder.name in _TEST_FOLDER_NAMES:
            roots.append(folder.parent)
        code = {test.path.name: test}
        found = find_named_files(code, list(dict.fromkeys(roots)), skipped=(), skipped_paths=own)
        helpers = {name: file for name, file in found.modules.items() if file is not test} | helpers
    return helpers


def _helpers_to_keep(
    solution: TeacherFile,
    helpers: Mapping[str, TeacherFile],
    tests: Sequence[TeacherFile],
    facts: CodeFacts,
) -> set[str]:
    """Return the paths that the solution may not be given, because the tests need what is there.

    A module that the tests import may also be a starter, which the solution does replace. It is a
    helper if the tests use a name from it that the solution lacks. If they name nothing in it, it
    is a helper if it defines something, and nothing that the solution defines.
    """
    in_solution = set[str]().union(*map(bound_names, solution.tree.body))
    imported = _imported_by(tests)
    kept = set()
    for name, helper in helpers.items():
        module = _module_of(name)
        if module not in imported:
            continue
        used = {each for file in tests for each in names_used(file.tree, module, facts)}
        defined = _names_defined(helper)
        if name != solution.path.name and (
            (used & defined) - in_solution or (defined and not (used | defined) & in_solution)
        ):
            kept.add(_path_of(module))
    return kept


def _names_defined(file: TeacherFile) -> set[str]:
    """Return the globals that a file sets, other than by an import."""
    imports = (ast.Import, ast.ImportFrom)
    statements = [each for each in file.tree.body if not isinstance(each, imports)]
    return set[str]().union(*map(bound_names, statements))


def _name_from_path(solution: TeacherFile, tests: Sequence[TeacherFile], suite: Syntax) -> str:
    """Return the longest ending of the solution's own path that the tests import, mock or run.

    For `src/game/dice.py`, that could be `game/dice.py`. The tests may also have the module's name
    in a string, to import it by that. Return "" if the tests use no ending.
    """
    modules = _imported_by(tests) | suite.dotted
    for module in suite.modules:
        if "." in module:
            modules |= {f"{module}.{name}" for name in suite.variables}
    imports_by_string = not suite.names.isdisjoint(IMPORTING_FUNCTIONS)
    parts = solution.absolute_path.with_suffix("").parts[1:]
    for depth in range(min(len(parts), _MAX_PACKAGE_DEPTH), 0, -1):
        module = ".".join(parts[-depth:])
        path = "/".join(parts[-depth:]) + ".py"
        is_patched = depth > 1 and any(text.startswith(f"{module}.") for text in suite.texts)
        is_joined_from_strings = {*parts[-depth:-1], solution.path.name} <= suite.texts
        is_run = any(re.search(rf"(^|[/ ]){re.escape(path)}\b", text) for text in suite.texts)
        is_in_string = module in suite.texts and (depth > 1 or imports_by_string)
        if module in modules or is_patched or is_joined_from_strings or is_run or is_in_string:
            return path
    # The tests may import only the package, whose `__init__.py` imports from the solution.
    folders = list(solution.absolute_path.parents)[:_MAX_PACKAGE_DEPTH]
    for depth, folder in enumerate(folders, start=2):
        if folder.name in suite.tops and (folder / "__init__.py").is_file():
            return "/".join(parts[-depth:]) + ".py"
    return ""


def _name_from_definitions(
    solution: TeacherFile,
    tests: Sequence[TeacherFile],
    facts: CodeFacts,
    taken: set[str],
    helpers: set[str],
) -> str:
    """Guess the path that the tests expect a solution file to have, from the names that it defines.

    If it defines `Clock`, and the tests say `from clock import Clock`, that is `clock.py`. The
    module with the most such names wins. Paths in `taken` already belong to other solution files,
    and those in `helpers` to the tests' own modules. Return "" if no module fits.
    """
    defined = _names_defined(solution)

    def rank(module: str) -> tuple[int, bool, bool]:
        used = {name for file in tests for name in names_used(file.tree, module, facts)}
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        return len(used & defined), module == solution.path.stem, not is_standard

    modules = {
        module
        for module in _imported_by(tests) - {""}
        if module.partition(".")[0] not in ALWAYS_AVAILABLE
        and _path_of(module) not in taken | helpers
    }
    not_installed = {module for module in modules if not is_installed(module)}
    if not modules:
        return ""
    best = max(sorted(not_installed or modules), key=rank)
    names_in_common, has_same_name, _ = rank(best)
    is_only_choice = not_installed == {best} and not (taken or facts.runs_script)
    return _path_of(best) if names_in_common or has_same_name or is_only_choice else ""


def _path_of(module: str) -> str:
    return module.replace(".", "/") + ".py"


def _module_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def names_used(tree: ast.Module, module: str, facts: CodeFacts) -> Iterator[str]:
    """Yield the names that the code in `tree` imports from `module` or uses as `module.name`.

    An `import module` or an `import *` does not list any names. For those, the names come from
    `facts`, the analysis of the code of all the tests.
    """
    spellings = {module, *module.split(".")}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in spellings:
            for alias in node.names:
                if alias.name == "*":
                    yield from used_as_code(facts.suite_trees, [module])
                else:
                    yield alias.name
        elif isinstance(node, ast.alias) and node.name in spellings:
            for dotted in facts.suite.dotted:
                owner, _, name = dotted.rpartition(".")
                if owner in spellings:
                    yield name


@dataclass(frozen=True)
class PlacedTests:
    """Test files and the files that pytest reads with them, by their paths in the exercise."""

    tests: dict[str, TeacherFile]
    support: dict[str, TeacherFile]
    """The conftest.py and `__init__.py` files in the tests' folders and in the folders above."""
    config: dict[str, bytes]
    """The config file for pytest, such as pytest.ini, if there is one."""
    roots: list[Path]
    """The teacher's folders that these paths start from."""


def place_tests(
    tests: Sequence[TeacherFile], solution_root: Path, is_solution_in_folders: bool
) -> PlacedTests:
    """Choose a path for each test file, and find the files that pytest reads with them.

    The tests keep their folders only if they may depend on them. Otherwise they are placed beside
    the solution. Raise UsageError if two test files would get the same path.
    """
    roots = {file: _root_of_test(file.absolute_path, solution_root) for file in tests}
    has_relative_import = any(
        module.startswith(".") for file in tests for module in file.imported_modules()
    )
    if not (is_solution_in_folders or has_relative_import or _depend_on_folders(roots)):
        roots = {file: file.absolute_path.parent for file in tests}

    placed = PlacedTests({}, {}, {}, list(dict.fromkeys(roots.values())))
    for file, root in roots.items():
        relative_path = file.absolute_path.relative_to(root)
        name = relative_path.with_name(_test_file_name(file)).as_posix()
        if name in placed.tests:
            raise UsageError(f"Two test files would both be named {name}. Rename one.")
        placed.tests[name] = file
        for folder in relative_path.parents:
            paths = [root / folder / "conftest.py"]
            if folder.name or has_relative_import:
                paths.append(root / folder / "__init__.py")
            for path in paths:
                if path.is_file() and path != file.absolute_path:
                    placed.support[path.relative_to(root).as_posix()] = TeacherFile.read(path)
        if not placed.config:
            placed.config.update(_find_pytest_config(file.absolute_path, solution_root))
    return placed


def _depend_on_folders(roots: dict[TeacherFile, Path]) -> bool:
    """Return whether the tests might break if they were moved out of their folders.

    `roots` has each test file, with the folder that its path would start from.
    """
    facts = _terms_of(list(roots))
    folders = {file.absolute_path.parent for file in roots}
    words = facts.suite.tops | facts.suite.texts
    words |= set(re.findall(r"(\w+)/", " ".join(facts.suite.texts)))
    return (
        len(folders) > 1
        or facts.leaves_its_folder
        or any(folder.name in words for folder in folders)
        or any((root / "conftest.py").is_file() for root in set(roots.values()) - folders)
    )


def _root_of_test(path: Path, solution_root: Path) -> Path:
    """Return the teacher's folder from which a test file's path in the exercise should start.

    That is `solution_root` if the file is inside it. Otherwise it is the parent of a nearby folder
    with a name such as `tests`, or else the file's own folder.
    """
    if path.is_relative_to(solution_root):
        return solution_root
    for folder in list(path.parents)[:_MAX_TEST_FOLDER_DISTANCE]:
        if folder.name in _TEST_FOLDER_NAMES:
            return folder.parent
    return path.parent


def _test_file_name(file: TeacherFile) -> str:
    """Return a name for a test file that starts with `test_`, so that pytest collects it.

    If the file has to be renamed, the new name avoids that of another file in its folder.
    """
    if not file.is_doctest:
        suffix = ".py"
    elif file.path.suffix == ".rst":
        suffix = ".rst"
    else:
        suffix = ".txt"
    if re.fullmatch(rf"test_\w*\{suffix}", file.path.name):
        return file.path.name
    stem = re.sub(r"(?i)^tests?[-_]?|[-_]?tests?$", "", file.path.stem)
    stem = re.sub(r"\W", "_", stem) or "suite"
    if file.path.with_name(f"test_{stem}{suffix}").exists():
        stem += "_suite"
    return f"test_{stem}{suffix}"


def _find_pytest_config(test: Path, solution_root: Path) -> dict[str, bytes]:
    """Return the name and contents of the pytest config file nearest to a test, or an empty dict.

    The search goes up to one level above the folder that holds both the test and the solution.
    """
    if test.anchor == solution_root.anchor:
        highest = Path(os.path.commonpath([test.parent, solution_root])).parent
    else:  # They are on different drives.
        highest = solution_root
    for folder in test.parents:
        if not folder.is_relative_to(highest):
            break
        for name, section in PYTEST_CONFIG_FILES.items():
            path = folder / name
            if path.is_file() and section in (data := path.read_bytes()):
                return {name: data}
    return {}
