"""Points out a list under `prints` that was probably meant as several lines of output."""

from collections.abc import Iterator

from grader.authoring.verifying.findings import Finding
from grader.course.exercise import Exercise
from grader.errors import first_few
from grader.sandbox.base import Sandbox
from grader.sandbox.program.loading import ScriptInput
from grader.sandbox.program.program import load_author_program
from grader.sandbox.program.script_output import OutputSearch
from grader.sandbox.program.sessions import PublicSession


def check_lists_of_lines(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Yield a note for each example whose `prints` lists several texts that the reference prints.

    A list means that any one of its entries is enough, so a program may leave the others out.
    """
    for number, example in enumerate(exercise.spec.examples, start=1):
        if len(example.prints) < 2:
            continue
        session = PublicSession(load_author_program(exercise.reference, exercise, sandbox))
        given = ScriptInput(example.typed, example.args) if example.has_script_input else None
        output = session.run_as_script(given=given).printed
        printed = [each for each in dict.fromkeys(example.prints) if _is_in(each, output)]
        if len(printed) > 1:
            message = (
                f"in example {number}, the reference prints several entries of the list under "
                f'"prints": {first_few(list(map(repr, printed)), 4)}. A program passes if it '
                'prints just one. To require them all, write "prints: |", and the lines below it.'
            )
            yield Finding("prints", exercise.yaml_file, message, is_fault=False)


def _is_in(wanted: str, output: str) -> bool:
    search = OutputSearch([wanted], len(output) + 1)
    search.feed(output)
    return search.finish()
