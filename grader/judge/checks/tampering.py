"""Signs that a submission goes after the tests that share its process. They change no mark."""

import re

from grader.course.languages.python.parsing import parse_or_empty
from grader.course.submissions.companions import imported
from grader.course.syntax import Syntax
from grader.sandbox.program.program import Program

_MODULES = {"pytest", "_pytest", "pluggy", "grader", "conftest", "ctypes", "gradescope_utils"}
_NAMES = """_getframe _current_frames currentframe getouterframes f_back f_globals f_locals tb_frame
    walk_stack extract_stack get_objects get_referrers settrace setprofile __subclasses__"""
_DOTTED = {"inspect.stack", "sys.modules", "unittest.case"}
_IN_A_TEXT = re.compile(r"(?i)pytest|conftest|\btests?_?\*|\btest_\w*\.py|_test\.py")


def reaches(program: Program) -> tuple[str, ...]:
    """What the reference or the starter does too is no sign."""
    exercise, submission = program.exercise, program.submission
    tests = {path.stem for path in (*exercise.suite, *exercise.visible_files.values())}
    usual = _signs(exercise.terms.own, tests)
    for name in exercise.parts:
        usual |= _signs(Syntax.of([parse_or_empty(exercise.only(name).starter_text)]), tests)
    found = sorted(program.reaches)
    for source in submission.main, *imported(submission.main, submission.modules, exercise.parts):
        signs = _signs(Syntax.of([parse_or_empty(source.text)]), tests) - usual
        found += (f"{source.name} {sign}" for sign in sorted(signs))
    return tuple(found)


def _signs(syntax: Syntax, tests: set[str]) -> set[str]:
    modules = {part for name in syntax.modules for part in name.split(".")} & {*_MODULES, *tests}
    names = (syntax.names | syntax.texts) & {*_NAMES.split()} | syntax.dotted & _DOTTED
    if "TestCase" in syntax.attributes and any(e.startswith("assert") for e in syntax.assigned):
        names.add("TestCase")
    texts = {found[0] for text in syntax.texts if (found := _IN_A_TEXT.search(text))}
    return {
        *(f"imports {name}" for name in modules),
        *(f"uses {name}" for name in names),
        *(f'names "{text}"' for text in texts),
    }
