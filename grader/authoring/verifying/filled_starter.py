"""Checks that the starter gets full marks once the reference's answers are put into it.

A student writes only what is asked for, and keeps the rest of the starter. So if a test needs a
name that the starter lacks and that nothing asks for, a right answer loses points.

An *answer* is a top-level statement of the reference that a student is asked to write, or that
such a statement needs. The *filled starter* has the starter's own definitions, and the answers.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from grader.authoring.own_programs import ProgramGrader, read_program
from grader.authoring.verifying.findings import Finding, describe_lost_check
from grader.course.exercise import Exercise
from grader.course.languages.python.outline import bound_names
from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Rejected
from grader.course.submissions.model import Submission, with_texts
from grader.course.syntax import Syntax, text_of
from grader.errors import GraderError, first_few
from grader.feedback.grading import Grade
from grader.reports.wording import points

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DOCTEST_LINE = re.compile(r"(?m)^\s*(>>>|\.\.\.) .*")
_USES_ANY_NAME = {"globals", "eval", "exec"}


def check_filled_starter(grader: ProgramGrader) -> Iterator[Finding]:
    """Yield a fault if the starter, with the reference's answers in it, loses points.

    Call this only if the reference gets full marks. If the filled starter has the same statements
    as the reference, that proves enough, and nothing is graded.
    """
    exercise = grader.exercise
    reference = read_program(exercise.reference, exercise)
    try:
        starter = read_program(exercise.starter, exercise)
    except Rejected:  # The starter is empty, or has a fault of its own.
        return
    solved, given = _statements(reference, exercise), _statements(starter, exercise)
    dropped = _dropped_statements(exercise, solved, given, starter)

    texts = {}
    for part, statements in solved.items():
        kept = [each for each in statements if each not in dropped]
        filled = _with_starters_own(kept, statements, given[part])
        if filled != statements:
            texts[part] = ast.unparse(ast.Module(filled, []))
    if not (texts and (program := with_texts(reference, texts, exercise.file))):
        return
    ((_, result),) = grader.run_all({"filled": Grade(program, with_feedback=False)})
    if isinstance(result, GraderError):
        raise result
    if result.full_marks:
        return

    part = next((each for each in texts if set(solved[each]) & set(dropped)), next(iter(texts)))
    if names := sorted({name for statement in dropped for name in bound_names(statement)}):
        fix = (
            f"It lacks {first_few(names)}, which nothing asks students to write. Put that into "
            "the starter, or name it in a comment there."
        )
    else:
        fix = "Take out of the starter what the reference does not have."
    gets = points(result.score or Fraction(0), result.max_score)
    message = f"with the reference's answers in it, the starter gets only {gets}. {fix}"
    failure = describe_lost_check(result.failures[0])
    yield Finding("filled-starter", exercise.public / part, f"{message}\n    It fails {failure}")


def _statements(program: Submission, exercise: Exercise) -> dict[str, list[ast.stmt]]:
    """Return the top-level statements of each file that students edit."""
    sources = {**program.modules, exercise.file: program.main}
    return {
        part: parse(sources[part].text).body if part in sources else [] for part in exercise.parts
    }


def _dropped_statements(
    exercise: Exercise,
    solved: dict[str, list[ast.stmt]],
    given: dict[str, list[ast.stmt]],
    starter: Submission,
) -> list[ast.stmt]:
    """Return the reference's statements that a student would lack, although other code uses them.

    `solved` and `given` have the statements of the reference and of the starter. The other code is
    the tests, and the code that the starter already has.
    """
    asked_for = {*exercise.wanted, *_words_for_students(exercise, starter)}
    answers, unchanged, unasked = [], [], []
    for part, statements in solved.items():
        in_starter = set(map(ast.dump, given[part]))
        known = asked_for.union(*map(bound_names, given[part]))
        if not _has_blanks(given[part], statements):
            known = known.union(*map(bound_names, statements))
        for statement in statements:
            if ast.dump(statement) in in_starter:
                unchanged.append(statement)
            elif _only_binds_names(statement) and known.isdisjoint(bound_names(statement)):
                unasked.append(statement)
            else:
                answers.append(statement)

    needed = _names_used(answers)
    while helpers := [each for each in unasked if _top_names(each) & needed]:
        needed |= _names_used(helpers)
        unasked = [each for each in unasked if each not in helpers]
    if needed & _USES_ANY_NAME:
        return []
    used = _names_used(unchanged)
    for syntax in (exercise.facts.suite, exercise.visible_syntax):
        used |= syntax.names | syntax.names_in_texts
    return [each for each in unasked if _top_names(each) & used]


def _has_blanks(given: list[ast.stmt], solved: list[ast.stmt]) -> bool:
    """Return whether a starter's file defines something differently from the reference's.

    If it does not, it has no stub to fill in, and students are to write all that it lacks.
    """
    in_reference = set(map(ast.dump, solved))
    return any(
        bound_names(each) and not isinstance(each, _IMPORTS) and ast.dump(each) not in in_reference
        for each in given
    )


def _words_for_students(exercise: Exercise, starter: Submission) -> set[str]:
    """Return the words of the task, the lesson, and the starter's comments and docstrings.

    A name that only occurs in a doctest is used there, and not asked for.
    """
    texts = [exercise.spec.task, text_of(exercise.lesson)]
    for source in (starter.main, *starter.modules.values()):
        texts += re.findall(r"#.*", source.text)
        for node in ast.walk(parse(source.text)):
            if isinstance(node, (ast.Module, *_DEFINITIONS)):
                texts.append(ast.get_docstring(node) or "")
    return set(re.findall(r"\w+", _DOCTEST_LINE.sub("", "\n".join(texts))))


def _only_binds_names(statement: ast.stmt) -> bool:
    """Return whether a statement is an import, an assignment to names or a plain definition."""
    if isinstance(statement, _DEFINITIONS):
        return not statement.decorator_list
    names = bound_names(statement)
    is_simple = isinstance(statement, (ast.Assign, ast.AnnAssign, *_IMPORTS))
    return is_simple and bool(names) and "*" not in names and not _must_come_first(statement)


def _top_names(statement: ast.stmt) -> set[str]:
    """Return the globals that a statement sets. For `import os.path`, that is `os`."""
    return {name.partition(".")[0] for name in bound_names(statement)}


def _names_used(statements: Iterable[ast.stmt]) -> set[str]:
    return set(Syntax.of([ast.Module(list(statements), [])]).names)


def _with_starters_own(
    kept: list[ast.stmt], solved: list[ast.stmt], given: list[ast.stmt]
) -> list[ast.stmt]:
    """Return the statements in `kept`, with the imports and definitions that only the starter has.

    `solved` and `given` are all the statements of one file of the reference and of the starter.
    """
    in_reference = set[str]().union(*map(bound_names, solved))
    own = [
        each
        for each in given
        if in_reference.isdisjoint(bound_names(each)) and not _must_come_first(each)
    ]
    first = [each for each in kept if _must_come_first(each)]
    return [
        *first,
        *(each for each in own if isinstance(each, _IMPORTS)),
        *(each for each in kept if each not in first),
        *(each for each in own if isinstance(each, _DEFINITIONS) and _only_binds_names(each)),
    ]


def _must_come_first(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
