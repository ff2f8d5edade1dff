"""What an exercise's code implies and its YAML does not say. `Exercise` keeps each answer."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.languages.base import Definition
from grader.course.languages.python.outline import outline
from grader.course.needs import Needs
from grader.course.syntax import Syntax, doctest_tree, joined, text_of, tree_of
from grader.course.task_names import used_as_code
from grader.course.terms import Terms

if TYPE_CHECKING:
    from grader.course.exercise import Exercise

_WITH_THE_GRADER = {"gradescope_utils"}


def terms_of(exercise: "Exercise") -> Terms:
    folder = exercise.suite_folder
    own = [p for p in exercise.suite_code if p.relative_to(folder).parts[0] not in exercise.files]
    trees = list(map(tree_of, own))
    trees += map(tree_of, _helpers_outside(exercise, Syntax.of(trees).modules))
    doctests = [doctest_tree(text_of(path)) for path in exercise.suite if path.suffix != ".py"]
    given = {
        name[:-3]: tree_of(path) for name, path in exercise.files.items() if name.endswith(".py")
    }
    parts = zip(exercise.modules, exercise.spec.file, strict=True)
    reference = {module: tree_of(exercise.private / name) for module, name in parts}
    return Terms(reference, trees, given, doctests)


def _helpers_outside(exercise: "Exercise", modules: set[str]) -> Iterator[Path]:
    """Modules that the suite imports from beside its own folder, or from the course's."""
    tops = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    for top in sorted(tops - {*exercise.modules, "", "grader", "pytest"}):
        for pattern in (f"{top}.py", f"solutions/{top}.py", f"solutions/*/{top}.py"):
            yield from (
                path for path in exercise.root.glob(pattern) if path.parent != exercise.private
            )


def needs_of(exercise: "Exercise") -> Needs:
    spec, is_shared = exercise.spec, exercise.spec.isolation == "shared"
    if exercise.is_visible_part:
        return Needs(spec.packages)
    if not (spec.visible_tests or (is_shared and not exercise.is_handed_out)):
        return Needs(spec.packages)
    if exercise.is_handed_out:  # Its tests must not choose what is imported outside a host.
        return Needs(spec.packages, True, tuple(exercise.visible_syntax.tops & _WITH_THE_GRADER))
    modules = exercise.visible_syntax.modules
    if is_shared:
        modules = modules | exercise.terms.suite.modules | exercise.terms.own.modules
    own = {path.stem for top in (exercise.public, exercise.private) for path in top.rglob("*")}
    foreign = (name for name in modules if name.partition(".")[0] not in own)
    return Needs(spec.packages, True, tuple(sorted(foreign)))


def wanted_by(exercise: "Exercise") -> dict[str, Definition]:
    """Those that the starter leaves to be written, or that an example or a test uses as code."""
    starter_trees, reference_trees = (
        [tree_of(top / part) for part in exercise.parts]
        for top in (exercise.public, exercise.private)
    )
    starter, reference = (
        {name: each for tree in trees for name, each in outline(tree).items()}
        for trees in (starter_trees, reference_trees)
    )
    mentioned = {example.call.function for example in exercise.spec.examples if example.call}
    mentioned |= exercise.terms.names
    mentioned |= used_as_code(exercise.visible_trees, exercise.modules, exercise.visible_doctests)
    defined = reference or starter
    used = {name: each for name, each in defined.items() if name in mentioned}
    blank = {name for name, each in starter.items() if each.stub}
    if used:
        used = {name: each for name, each in defined.items() if name in mentioned | blank}
    elif not (exercise.is_script or exercise.terms.runs_script):
        # Tests that only run a script ask for no function. These find theirs in another way.
        used = {name: each for name, each in defined.items() if name in blank} or defined
    # What the starter has already written is a helper that it gives, not the task.
    tree = joined(starter_trees)
    given = {name for name in starter.keys() - blank if _is_given(exercise, name, tree)}
    return {name: each for name, each in used.items() if name not in given} or used


def _is_given(exercise: "Exercise", name: str, starter: ast.Module) -> bool:
    """Whether starter and reference define `name` alike, with no example that tests it."""
    if any(example.call and example.call.function == name for example in exercise.spec.examples):
        return False
    found = [
        [ast.dump(node) for node in tree.body if getattr(node, "name", None) == name][:1]
        for tree in (starter, exercise.terms.reference)
    ]
    return bool(found[0]) and found[0] == found[1]
