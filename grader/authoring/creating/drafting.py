"""Reads a teacher's files, and decides which role each one has in the new exercise.

Nothing here runs the teacher's code or changes the teacher's files.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.authoring.creating import recipes
from grader.authoring.creating.common_helpers import trim_helpers
from grader.authoring.creating.draft import ExerciseDraft
from grader.authoring.creating.named_files import NamedFiles, files_only_written, find_named_files
from grader.authoring.creating.placement import PlacedTests, place_solutions, place_tests
from grader.authoring.creating.recipes.converted import GUIDE
from grader.authoring.creating.requirements import packages_needed
from grader.authoring.creating.starters import starter_candidates
from grader.authoring.creating.teacher_files import TeacherFile, read_solutions, read_tests
from grader.course.code_facts import CodeFacts
from grader.course.exercise_files import plain_files
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import NODES_WITH_DOCSTRING, Syntax, doctest_tree
from grader.decoding import decode
from grader.errors import UsageError
from grader.host.statements import on_import

_DEFAULT_POINTS = 10


@dataclass(frozen=True)
class GivenPaths:
    """The files and folders that the teacher named in the options of `grade new`."""

    solutions: Sequence[Path]
    tests: Sequence[Path]
    visible_tests: Sequence[Path]
    starters: Sequence[Path]
    extras: Sequence[Path]


def make_draft(given: GivenPaths) -> ExerciseDraft:
    """Read the teacher's files, and sort them into reference, starters, tests and data files.

    Return this draft of an exercise without writing anything. Raise UsageError if a file cannot be
    read, or if the files do not fit together.
    """
    # Read the files that the teacher named.
    solutions = read_solutions(given.solutions)
    own_starters = [TeacherFile.read(path) for path in given.starters]
    visible_tests = read_tests(given.visible_tests)
    converted = recipes.convert(given.tests, solutions)
    if converted:
        hidden_tests = [converted.test]
    else:
        hidden_tests = _read_hidden_tests(given.tests, visible_tests, solutions)
    doctests = [] if hidden_tests else [text for file in solutions for text in _doctests(file)]
    _require_tests([*hidden_tests, *visible_tests], solutions, doctests)
    test_code = _with_conftests(visible_tests if converted else [*hidden_tests, *visible_tests])

    # Decide which path each of them has in a student's folder.
    if converted:
        reference, root = converted.reference, converted.roots[0]
    else:
        reference, root = place_solutions(solutions, test_code, own_starters)
    is_solution_in_folders = any("/" in name for name in reference)
    if converted:
        tests = {converted.test.path.name: converted.test}
        hidden = PlacedTests(tests, converted.helpers, {}, converted.roots)
    else:
        hidden = place_tests(hidden_tests, root, is_solution_in_folders)
    visible = place_tests(visible_tests, root, is_solution_in_folders)
    roots = list(dict.fromkeys([root, *hidden.roots, *visible.roots]))

    # Find the helper modules and data files that their code names.
    test_names = {*hidden.tests, *hidden.support, *visible.tests, *visible.support}
    test_names |= {file.path.name for file in test_code}
    of_solution = find_named_files(reference, roots, skipped=test_names)
    init_files = _package_init_files(reference, root)
    of_solution.files |= init_files
    of_solution.named_exactly |= init_files.keys()
    # A solution under its original name is private. Only hidden tests that import it get it.
    original_names = {file.path.name for file in solutions}
    imported = {f"{module}.py" for file in test_code for module in file.imported_modules()}
    of_suite = _files_of_tests(hidden, skipped={*reference, *(original_names - imported)})
    if converted:
        of_suite.files |= converted.files
        of_suite.modules |= converted.code
    of_visible = _files_of_visible_tests(
        visible, of_suite, skipped={*reference, *original_names, *hidden.tests}
    )

    test_trees = [file.tree for file in (*of_suite.code, *of_visible.code)]
    test_trees += map(doctest_tree, doctests)
    helpers = {
        name: file.tree for name, file in of_solution.modules.items() if name not in reference
    }
    helpers |= {name: parse_or_empty(decode(data).text) for name, data in init_files.items()}
    facts = CodeFacts({name: file.tree for name, file in reference.items()}, test_trees, helpers)

    # List the files that the solution might open.
    candidates = dict(of_solution.files)
    # A test may pass it the name of one of the suite's data files. A converted suite needs shared
    # isolation, where the solution can open those anyway.
    may_get_data_files = facts.uses_files and not converted
    if may_get_data_files:
        for name in sorted(of_suite.files.keys() - {*hidden.tests, *hidden.config}):
            if not name.endswith(".py"):
                candidates[name] = of_suite.files[name]
    named_by_solution = of_solution.named_exactly
    if not facts.runs_script:
        # A file of the suite's that only the solution's `__main__` block names may be secret.
        named_on_import = _named_outside_main_block(reference, roots) | init_files.keys()
        named_by_solution = named_by_solution - (of_suite.files.keys() - named_on_import)

    own_files = {*reference, *of_solution.files, *of_suite.files, *of_visible.files}
    packages = packages_needed([*of_solution.code, *of_visible.code], own_files, visible.config)
    has_doctests = converted.has_doctests if converted else bool(doctests)
    starters = starter_candidates(
        reference, own_starters, facts, has_doctests, _words_in_data(of_suite.files)
    )
    suite_packages = packages_needed(of_suite.code, own_files, hidden.config)
    return ExerciseDraft(
        reference={name: file.data for name, file in reference.items()},
        starters=starters,
        packages=packages,
        suite_packages=[name for name in suite_packages if name not in packages],
        suite=of_suite.files,
        visible=of_visible.files,
        extras=_read_extras(given.extras, roots),
        candidates=candidates,
        named_by_solution=named_by_solution,
        outputs=files_only_written(facts.reference),
        doctests=doctests,
        points=converted.points if converted else _declared_points(test_trees) or _DEFAULT_POINTS,
        roots=roots,
        solution_uses_files=may_get_data_files,
        converted=converted,
    )


def _read_hidden_tests(
    paths: Sequence[Path], visible_tests: list[TeacherFile], solutions: list[TeacherFile]
) -> list[TeacherFile]:
    """Read the test files that were given to `grade new --tests`, which become the hidden tests.

    A file is skipped if it is also one of the visible tests, or is a solution that has doctests.
    """
    excluded = [file.absolute_path for file in visible_tests]
    excluded += [file.absolute_path for file in solutions if ">>> " in file.text]
    return [file for file in read_tests(paths) if file.absolute_path not in excluded]


def _require_tests(
    tests: list[TeacherFile], solutions: list[TeacherFile], doctests: list[str]
) -> None:
    """Raise UsageError if a test file holds no tests, or if there are no tests at all."""
    for file in tests:
        if not file.has_tests:
            message = f"{file.path} has no function or method whose name starts with test."
            if any(solution.has_tests for solution in solutions):
                message += " Are --tests and --solution swapped?"
            else:
                message += f" For tests that are not pytest's or unittest's, see {GUIDE}."
            raise UsageError(message)
    if not (tests or doctests):
        raise UsageError(f"{solutions[0].path} has no doctests. Give its tests with --tests FILE.")


def _with_conftests(tests: list[TeacherFile]) -> list[TeacherFile]:
    """Return the test files, followed by each conftest.py that is in the same folder as one."""
    conftests = {file.absolute_path.with_name("conftest.py") for file in tests}
    return tests + [TeacherFile.read(path) for path in sorted(conftests) if path.is_file()]


def _doctests(solution: TeacherFile) -> Iterator[str]:
    """Yield the doctests of each docstring in the file as one text, without the prose."""
    import doctest

    nodes = [node for node in ast.walk(solution.tree) if isinstance(node, NODES_WITH_DOCSTRING)]
    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        try:
            examples = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
        except ValueError as error:
            raise UsageError(f"{solution.path}: a doctest cannot be read ({error}).") from None
        text = ""
        for example in examples:
            source = example.source.rstrip("\n").replace("\n", "\n... ")
            text += f">>> {source}\n{example.want}"
        if text:
            yield text


def _package_init_files(reference: Mapping[str, TeacherFile], root: Path) -> dict[str, bytes]:
    """Return the `__init__.py` files of the solution's packages that students do not write."""
    names = set()
    for name in reference:
        folders = list(Path(name).parents)[:-1]
        names |= {f"{folder.as_posix()}/__init__.py" for folder in folders}
    names -= reference.keys()
    return {name: (root / name).read_bytes() for name in sorted(names) if (root / name).is_file()}


def _named_outside_main_block(reference: Mapping[str, TeacherFile], roots: list[Path]) -> set[str]:
    """Return the files that the solution names outside its `if __name__ == "__main__"` block."""
    imported_code = {
        name: replace(file, tree=ast.Module(on_import(file.tree), []))
        for name, file in reference.items()
    }
    return find_named_files(imported_code, roots, skipped=()).named_exactly


def _files_of_tests(placed: PlacedTests, skipped: set[str]) -> NamedFiles:
    """Return the test files, their conftest.py and pytest config, and the files that they need.

    The needed files are the helper modules and data files that their code imports or names. Paths
    in `skipped` are left out.
    """
    code = {
        name: file for name, file in (placed.support | placed.tests).items() if name not in skipped
    }
    found = find_named_files(code, placed.roots, skipped)
    found.files = {name: file.data for name, file in code.items()} | found.files | placed.config
    return found


def _files_of_visible_tests(
    visible: PlacedTests, of_suite: NamedFiles, skipped: set[str]
) -> NamedFiles:
    """Return the visible tests and all the files that they need, which students will get.

    A helper module that the hidden tests use too is cut down to what the visible tests need.
    """
    modules = _files_of_tests(visible, skipped).modules
    common = {name: file for name, file in modules.items() if name in of_suite.files}
    only_visible = [file for name, file in modules.items() if name not in common]
    trimmed = trim_helpers(common, only_visible)
    return _files_of_tests(replace(visible, support=visible.support | trimmed), skipped)


def _words_in_data(files: Mapping[str, bytes]) -> set[str]:
    """Return the words that could be names, from those of the files that are not Python code."""
    data = (data for name, data in files.items() if not name.endswith(".py"))
    return {word.decode() for each in data for word in set(re.findall(rb"[A-Za-z_]\w*", each))}


def _read_extras(paths: Sequence[Path], roots: Sequence[Path]) -> dict[str, bytes]:
    """Read the files and folders given to `grade new --extra`, which are only handed out.

    Return the contents by path. A file inside one of `roots`, the teacher's source folders, keeps
    its path from that folder. Any other given file or folder is placed at the top.
    """
    extras = {}
    for path in map(Path.absolute, paths):
        if not path.exists():
            raise UsageError(f"{path} does not exist. Check the name, and the current folder.")
        root = next((root for root in roots if root in path.parents), path.parent)
        for file in plain_files(root, str(path.relative_to(root))):
            extras[file.relative_to(root).as_posix()] = file.read_bytes()
    return extras


def _declared_points(trees: Sequence[ast.Module]) -> float:
    """Return the sum of the points in the tests' gradescope-utils decorators, or 0 if none."""
    if "gradescope_utils" not in Syntax.of(trees).tops:
        return 0
    points = 0.0
    for node in (node for tree in trees for node in ast.walk(tree)):
        for decorator in getattr(node, "decorator_list", ()):
            match decorator:
                case ast.Call(function, [ast.Constant(int(weight) | float(weight))]):
                    if ast.unparse(function).endswith(("weight", "partial_credit")):
                        points += weight
    return points
