"""Works out from an exercise's code what exercise.yaml does not say.

Examples are which functions a student must write, and which libraries the tests import. `Exercise`
caches the answers.
"""

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.code_facts import CodeFacts
from grader.course.exercise_files import ExerciseFiles
from grader.course.languages.base import Definition
from grader.course.languages.python.outline import outline
from grader.course.syntax import Syntax, doctest_tree, joined, text_of, tree_of

_INSTALLED_WITH_PLYGRADE = {"gradescope_utils"}


@dataclass(frozen=True)
class Needs:
    """What the hosts of an exercise must be able to import."""

    packages: tuple[str, ...] = ()
    """The `packages` of exercise.yaml. Each of them must be installed."""
    has_tests: bool = False
    """Whether some hosts run pytest, for visible tests or for a shared suite."""
    imported: tuple[str, ...] = ()
    """The modules that those tests and the reference import. Some may not be installed."""


def read_code(exercise: ExerciseFiles, test_cells: Sequence[ast.Module] = ()) -> CodeFacts:
    """Parse an exercise's reference, its suite, and the modules that every submission is given.

    Those modules are the ones under the `files` key of exercise.yaml. `test_cells` are the tests
    of a notebook exercise. Like doctests, they use the student's names without importing them.
    """
    folder = exercise.suite_folder
    suite = [
        tree_of(path)
        for path in exercise.suite_code
        if path.relative_to(folder).parts[0] not in exercise.files
    ]
    suite += map(tree_of, _helpers_outside(exercise, Syntax.of(suite).tops))
    doctests = [doctest_tree(text_of(path)) for path in exercise.suite if path.suffix != ".py"]
    provided = {
        name.removesuffix(".py"): tree_of(path)
        for name, path in exercise.files.items()
        if name.endswith(".py")
    }
    parts = zip(exercise.modules, exercise.spec.file, strict=True)
    reference = {module: tree_of(exercise.private / name) for module, name in parts}
    return CodeFacts(reference, suite, provided, [*doctests, *test_cells])


def _helpers_outside(exercise: ExerciseFiles, imported: set[str]) -> Iterator[Path]:
    """Yield the course's own modules that the suite imports from outside its folder."""
    known = {*sys.stdlib_module_names, *exercise.modules, "", "grader", "pytest"}
    for name in sorted(imported - known):
        for pattern in (f"{name}.py", f"solutions/{name}.py", f"solutions/*/{name}.py"):
            for path in exercise.root.glob(pattern):
                if path.parent != exercise.private:
                    yield path


def libraries_imported(exercise: ExerciseFiles, code: Sequence[Syntax]) -> tuple[str, ...]:
    """Return the modules that some of an exercise's code imports, except the exercise's own."""
    if exercise.is_handed_out:
        # These are imported outside a host, so a handout's tests must not be free to choose them.
        return tuple({name for each in code for name in each.tops} & _INSTALLED_WITH_PLYGRADE)
    modules = {name for each in code for name in each.modules}
    own = {path.stem for top in (exercise.public, exercise.private) for path in top.rglob("*")}
    return tuple(sorted(name for name in modules if name.partition(".")[0] not in own))


def wanted_definitions(
    exercise: ExerciseFiles, facts: CodeFacts, in_visible_tests: set[str]
) -> dict[str, Definition]:
    """Return the functions and classes that a student must write in a Python exercise.

    These are the stubs of the starter, and whatever an example or a test uses as code.
    `in_visible_tests` are the names that the visible tests and doctests use.
    """
    starter_trees = [tree_of(exercise.public / part) for part in exercise.parts]
    starter = _outline_all(starter_trees)
    defined = _outline_all(facts.parts.values())
    if not defined:  # The starter comes second, because in a clone the student edits it in place.
        defined = starter
    in_examples = {example.call.function for example in exercise.spec.examples if example.call}
    tested = in_examples | facts.names | in_visible_tests
    stubs = {name for name, each in starter.items() if each.stub}

    if not tested.isdisjoint(defined):
        names = tested | stubs
    elif facts.is_script or facts.runs_script:
        names = set()  # Tests that only run a script ask for no function.
    elif not stubs.isdisjoint(defined):
        names = stubs  # The tests find the functions in a way that their syntax does not show.
    else:
        names = set(defined)
    wanted = {name: each for name, each in defined.items() if name in names}

    # A function that the starter has already written is a helper, and not part of the task.
    starter_tree = joined(starter_trees)
    helpers = {
        name
        for name in starter.keys() - stubs - in_examples
        if _is_defined_alike(name, starter_tree, facts.reference)
    }
    without_helpers = {name: each for name, each in wanted.items() if name not in helpers}
    return without_helpers or wanted


def _outline_all(trees: Iterable[ast.Module]) -> dict[str, Definition]:
    return {name: each for tree in trees for name, each in outline(tree).items()}


def _is_defined_alike(name: str, starter: ast.Module, reference: ast.Module) -> bool:
    """Return whether the starter and the reference have the same code for a function or class."""

    def code_in(tree: ast.Module) -> str:
        return next((ast.dump(node) for node in tree.body if getattr(node, "name", "") == name), "")

    in_starter = code_in(starter)
    return in_starter != "" and in_starter == code_in(reference)
