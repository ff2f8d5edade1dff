"""Works out what each of a teacher's own files is to an exercise. None of them is changed."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.authoring.creating import placement
from grader.authoring.creating.common_helpers import trimmed
from grader.authoring.creating.draft import Adoption
from grader.authoring.creating.requirements import packages_for
from grader.authoring.creating.starters import starters_for
from grader.authoring.creating.teacher_files import (
    Reached,
    TeacherFile,
    reached,
    read_solutions,
    read_tests,
)
from grader.course.exercise import plain_files
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import DOCUMENTED, Syntax, doctest_tree
from grader.course.terms import Terms
from grader.decoding import decode
from grader.errors import UsageError
from grader.host.statements import on_import


@dataclass(frozen=True)
class GivenPaths:
    """The paths that `grade new` was given."""

    solutions: Sequence[Path]
    tests: Sequence[Path]
    visible_tests: Sequence[Path]
    starters: Sequence[Path]
    extras: Sequence[Path]


def adopt(brought: GivenPaths) -> Adoption:
    answers = read_solutions(brought.solutions)
    own_starters = list(map(TeacherFile.read, brought.starters))
    visible = read_tests(brought.visible_tests)
    named = [each.whole_path for each in visible]
    named += (each.whole_path for each in answers if ">>> " in each.text)
    hidden = [each for each in read_tests(brought.tests) if each.whole_path not in named]
    doctests = [] if hidden else [text for each in answers for text in _doctests(each)]
    _require_tests(hidden, visible, answers, doctests)

    tests = [*hidden, *visible]
    conftests = {each.whole_path.with_name("conftest.py") for each in tests}
    tests += (TeacherFile.read(path) for path in sorted(conftests) if path.is_file())
    parts, top = placement.name_parts(answers, tests, own_starters)
    is_in_folders = any("/" in name for name in parts)
    placed = [placement.place_tests(each, top, is_in_folders) for each in (hidden, visible)]
    tops = list(dict.fromkeys([top, *placed[0].tops, *placed[1].tops]))
    of_tests = {name for each in placed for name in (*each.tests, *each.around)}
    by_solution = reached(parts, tops, of_tests | {each.path.name for each in tests})
    by_solution.files |= (markers := _package_markers(parts, top))
    by_solution.spelled_out |= markers.keys()
    # A solution under its own name is private, and is there only for a suite that imports it.
    imported = {f"{name}.py" for each in tests for name in each.imported()}
    skipped = {*parts, *({each.path.name for each in answers} - imported)}
    by_suite = _with_helpers(placed[0], skipped)
    by_visible = _for_visible(
        placed[1], {*skipped, *(e.path.name for e in answers)}, by_suite, placed[0]
    )

    trees = [each.tree for each in (*by_suite.codes, *by_visible.codes)]
    trees += map(doctest_tree, doctests)
    helpers = {name: each.tree for name, each in by_solution.modules.items() if name not in parts}
    helpers |= {n: parse_or_empty(decode(data).text) for n, data in markers.items()}
    terms = Terms({name: each.tree for name, each in parts.items()}, trees, helpers)
    candidates = dict(by_solution.files)
    if terms.uses_files:  # The tests may pass it the name of one of their files.
        data = by_suite.files.keys() - {*placed[0].tests, *placed[0].settings}
        candidates |= {n: by_suite.files[n] for n in sorted(data) if not n.endswith(".py")}
    if not terms.runs_script:  # What only its own demonstration opens may be a hidden input.
        for_tests = {
            n: replace(e, tree=ast.Module(on_import(e.tree), [])) for n, e in parts.items()
        }
        by_solution.spelled_out -= (
            by_suite.files.keys() - reached(for_tests, tops, ()).spelled_out - markers.keys()
        )
    own = {*parts, *by_solution.files, *by_suite.files, *by_visible.files}
    packages = packages_for([*by_solution.codes, *by_visible.codes], own, placed[1].settings)
    return Adoption(
        {name: each.data for name, each in parts.items()},
        starters_for(parts, own_starters, terms, bool(doctests)),
        packages,
        sorted({*packages_for(by_suite.codes, own, placed[0].settings)} - {*packages}),
        by_suite.files,
        by_visible.files,
        _extras(brought.extras, tops),
        candidates,
        by_solution.spelled_out,
        _outputs(terms.reference),
        doctests,
        _declared_points(trees) or 10,
        tops,
        terms.uses_files,
    )


def _require_tests(
    hidden: list[TeacherFile],
    visible: list[TeacherFile],
    answers: list[TeacherFile],
    doctests: list[str],
) -> None:
    for code in (each for each in (*hidden, *visible) if not each.has_tests):
        swapped = " Are --tests and --solution swapped?" * any(each.has_tests for each in answers)
        raise UsageError(
            f"{code.path} has no function or method whose name starts with test.{swapped}"
        )
    if not (hidden or visible or doctests):
        raise UsageError(f"{answers[0].path} has no doctests. Give its tests with --tests FILE.")


def _doctests(answer: TeacherFile) -> Iterator[str]:
    """One for each docstring that has any, without the prose around it."""
    import doctest

    nodes = (node for node in ast.walk(answer.tree) if isinstance(node, DOCUMENTED))
    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        try:
            found = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
        except ValueError as error:
            raise UsageError(f"{answer.path}: a doctest cannot be read ({error}).") from None
        sources = (each.source.rstrip("\n").replace("\n", "\n... ") for each in found)
        if text := "".join(f">>> {s}\n{each.want}" for s, each in zip(sources, found, strict=True)):
            yield text


def _outputs(tree: ast.Module) -> set[str]:
    """The files that the solution only writes, as its code shows.

    A script's own process cannot be watched.
    """
    written, named = list[object](), list[object]()
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("open"), [ast.Constant(name), ast.Constant("w" | "wb"), *_]):
                written.append(name)
            case ast.Call(ast.Attribute(_, "savefig" | "to_csv"), [ast.Constant(name), *_]):
                written.append(name)
            case ast.Constant(str(name)):
                named.append(name)
    return {str(name) for name in written if written.count(name) == named.count(name)}


def _package_markers(parts: Mapping[str, TeacherFile], top: Path) -> dict[str, bytes]:
    names = {
        f"{folder.as_posix()}/__init__.py" for n in parts for folder in list(Path(n).parents)[:-1]
    }
    return {n: (top / n).read_bytes() for n in sorted(names - {*parts}) if (top / n).is_file()}


def _with_helpers(placed: placement.PlacedTests, skipped: set[str]) -> Reached:
    codes = {n: each for n, each in (placed.around | placed.tests).items() if n not in skipped}
    found = reached(codes, placed.tops, skipped)
    found.files = {name: each.data for name, each in codes.items()} | found.files | placed.settings
    return found


def _for_visible(
    placed: placement.PlacedTests,
    skipped: set[str],
    by_suite: Reached,
    hidden: placement.PlacedTests,
) -> Reached:
    """Of a helper that the hidden tests use too, only what the visible ones need is handed out."""
    skipped = {*skipped, *hidden.tests}
    modules = _with_helpers(placed, skipped).modules
    common = {name: each for name, each in modules.items() if name in by_suite.files}
    cut = trimmed(common, [each for name, each in modules.items() if name not in common])
    return _with_helpers(replace(placed, around=placed.around | cut), skipped)


def _extras(paths: Sequence[Path], tops: Sequence[Path]) -> dict[str, bytes]:
    found = {}
    for path in (each.absolute() for each in paths):
        top = next((each for each in tops if each in path.parents), path.parent)
        if not path.exists():
            raise UsageError(f"{path} does not exist. Check the name, and the current folder.")
        for file in plain_files(top, str(path.relative_to(top))):
            found[file.relative_to(top).as_posix()] = file.read_bytes()
    return found


def _declared_points(trees: Sequence[ast.Module]) -> float:
    """What the decorators of gradescope-utils add up to."""
    if "gradescope_utils" not in Syntax.of(trees).tops:
        return 0
    points = 0.0
    for node in (node for tree in trees for node in ast.walk(tree)):
        for decorator in getattr(node, "decorator_list", ()):
            match decorator:
                case ast.Call(function, [ast.Constant(int(weight) | float(weight))]):
                    is_weight = ast.unparse(function).endswith(("weight", "partial_credit"))
                    points += weight * is_weight
    return points
