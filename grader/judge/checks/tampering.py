"""Finds signs that a submission tries to read or change the tests that share its process.

The teacher is shown these signs. They never change a mark.
"""

import re

from grader.course.languages.python.parsing import parse_or_empty
from grader.course.submissions.companions import imported
from grader.course.syntax import Syntax
from grader.sandbox.program.program import Program

_SUSPECT_MODULES = {
    "pytest", "_pytest", "pluggy", "grader", "conftest", "ctypes", "gradescope_utils",
}  # fmt: skip
_SUSPECT_NAMES = {
    "_getframe", "_current_frames", "currentframe", "getouterframes", "f_back", "f_globals",
    "f_locals", "tb_frame", "walk_stack", "extract_stack", "get_objects", "get_referrers",
    "settrace", "setprofile", "__subclasses__",
}  # fmt: skip
_SUSPECT_DOTTED_NAMES = {"inspect.stack", "sys.modules", "unittest.case"}
_SUSPECT_TEXT = re.compile(r"(?i)pytest|conftest|\btests?_?\*|\btest_\w*\.py|_test\.py")


def signs_of_tampering(program: Program) -> tuple[str, ...]:
    """Return a phrase for each sign that a submission tries to read or change the tests.

    An example is "solution.py imports _pytest". Anything that the reference or the starter also
    does is left out.
    """
    exercise, submission = program.exercise, program.submission
    tests = {path.stem for path in (*exercise.suite, *exercise.visible_files.values())}
    usual = _signs(exercise.facts.reference_syntax, tests)
    for name in exercise.parts:
        usual |= _signs(Syntax.of([parse_or_empty(exercise.only(name).starter_text)]), tests)
    found = sorted(program.reaches)
    modules = imported(submission.main, submission.modules, exercise.parts)
    # The exercise's `files` are the teacher's own code, whatever copies the student has.
    for source in submission.main, *(each for each in modules if each.name not in exercise.files):
        signs = _signs(Syntax.of([parse_or_empty(source.text)]), tests) - usual
        found += (f"{source.name} {sign}" for sign in sorted(signs))
    return tuple(found)


def _signs(syntax: Syntax, tests: set[str]) -> set[str]:
    """Return a phrase for each import, name or string in a file that could reach the tests.

    An example is "imports _pytest". `tests` has the module names of the test files.
    """
    imported_parts = {part for name in syntax.modules for part in name.split(".")}
    modules = imported_parts & (_SUSPECT_MODULES | tests)
    names = (syntax.names | syntax.texts) & _SUSPECT_NAMES
    names |= syntax.dotted & _SUSPECT_DOTTED_NAMES
    replaces_assertion = any(name.startswith("assert") for name in syntax.assigned)
    if "TestCase" in syntax.attributes and replaces_assertion:
        names.add("TestCase")
    texts = {found[0] for text in syntax.texts if (found := _SUSPECT_TEXT.search(text))}
    return {
        *(f"imports {name}" for name in modules),
        *(f"uses {name}" for name in names),
        *(f'names "{text}"' for text in texts),
    }
