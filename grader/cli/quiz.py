"""`grade quiz ID` asks a lesson's questions in the terminal, and saves the answers."""

import contextlib
import re
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.cli import console, courses
from grader.cli.parser import Parser

if TYPE_CHECKING:
    from grader.course.exercise import Exercise
    from grader.course.model import Question
    from grader.course.questions import AnswerKey

_MAX_LINE_LENGTH = 500
_MAX_ANSWER_LINES = 50


class _Quit(EOFError):
    """The student has typed q. Unlike the end of input, this discards a half-typed answer."""


def make_parser() -> Parser:
    parser = Parser("quiz", "Answer a lesson's questions. Your answers are saved.")
    parser.add_exercise_id()
    parser.add_argument(
        "--drill", action="store_true", help="practise with new random questions, until you stop"
    )
    return parser


def run(options: Namespace) -> int:
    if options.drill:
        _, exercise = courses.exercise_to_run(options)
        _run_drill(exercise)
    else:
        _, exercise = courses.exercise_to_read(options)
        _run_quiz(exercise)
    return 0


def _run_quiz(exercise: "Exercise") -> None:
    """Ask each of the lesson's questions, then ask again those that were answered wrongly."""
    from grader.course.catalogue import short_path
    from grader.course.privacy import ANSWERS
    from grader.course.questions import is_right, read_keys, replies_to
    from grader.course.submissions import answers as saved
    from grader.reports import wording
    from grader.student.workspace import own_file

    questions = exercise.spec.questions
    keys = read_keys(exercise)
    if not questions:
        console.print_text(f"{exercise.id} has no questions.")
        return
    file = own_file(exercise)
    answers = dict(saved.read(saved.files_beside(file), exercise)) if file else {}
    is_saved = bool(answers)

    def ask(question: "Question", heading: str) -> bool:
        """Ask one question, and save the answer at once. Return False if the student skips it."""
        nonlocal is_saved
        _print_question(question, heading, answers.get(question.id, ()))
        answer = _read_answer(question)
        if not answer:
            return False
        answers[question.id] = answer
        is_saved = file is not None and saved.save(file, exercise, question.id, answer)
        return True

    console.print_wrapped(
        "Press Enter alone to skip a question, or to keep your last answer. Type q to stop."
    )
    with contextlib.suppress(EOFError):
        missed = []
        for number, question in enumerate(questions, start=1):
            key = keys.get(question.id)
            if not ask(question, f"Question {number} of {len(questions)}"):
                continue
            if key and not is_right(question, key, answers[question.id]):
                console.print_text("Not quite. You get another try at the end.")
                missed.append(question)
            else:
                _print_feedback(question, key, answers[question.id])
        for question in missed:
            ask(question, "Once more. Or press Enter alone to see the answer.")
            _print_feedback(question, keys[question.id], answers[question.id])
    console.print_text(f"\n{wording.tally(replies_to(exercise, answers))}.")
    if file and is_saved:
        console.print_text(f"Your answers are in {short_path(file.with_name(ANSWERS))}.")
    elif answers:
        console.print_text(
            "Nothing was saved. To keep answers, work in a folder made by `grade init DIR`."
        )


def _run_drill(exercise: "Exercise") -> None:
    """Ask randomly generated questions until the student stops. No answers are saved."""
    import secrets

    from grader.reports import pictures
    from grader.student.lessons.generated import QuestionGenerator

    generator = QuestionGenerator(exercise)
    answered = 0
    right = 0
    console.print_wrapped("Press Enter alone to see the worked answer. Type q to stop.")
    with contextlib.suppress(EOFError):
        while True:
            question = generator.make(answered, secrets.token_hex())
            console.print_text(f"\nQuestion {answered + 1}")
            console.print_wrapped(question.ask)
            drawing = ""
            if question.picture:
                drawing = "\n".join(["", *pictures.lines(question.picture), ""])
            if not console.supports_unicode():
                drawing = drawing.translate(pictures.TO_ASCII)
            console.print_text(drawing)

            typed = _read_line("Your answer")
            answered += 1
            if question.is_right(typed):
                right += 1
                console.print_text("Right.")
            elif typed:
                console.print_text(f"Not quite. The answer is: {question.key}")
            else:
                console.print_text(f"The answer is: {question.key}")
            for line in question.worked.split("\n"):
                console.print_wrapped(line)
    console.print_text(f"\n{right} of {answered} right.")


def _print_question(question: "Question", heading: str, last_answer: Sequence[str]) -> None:
    import textwrap

    console.print_text(f"\n{heading}")
    console.print_wrapped(question.ask)
    if question.code:
        console.print_text(f"\n{textwrap.indent(question.code, '    ')}\n")
    for number, choice in enumerate(question.choices, start=1):
        console.print_wrapped(f"  {number}. {choice}")
    if last_answer:
        console.print_text(f"Your last answer: {'; '.join(last_answer)}")


def _read_answer(question: "Question") -> tuple[str, ...]:
    """Read the student's answer to a question. Return an empty tuple if they skip the question.

    The answer to a matching question has a string for each term. Any other answer has one string.
    Raise EOFError if the student wants to stop.
    """
    if question.kind == "match":
        matches = []
        for term in question.terms:
            choice = _read_choice(question.choices, term)
            if choice is None:
                return ()
            matches.append(choice)
        return tuple(matches)
    if question.kind == "choice":
        choice = _read_choice(question.choices, "Your choice")
        return () if choice is None else (choice,)
    if question.kind == "predict":
        text = _read_predicted_output()
    else:
        text = _read_line("In the blank" if question.kind == "blank" else "Your answer")
    return (text,) if text else ()


def _read_predicted_output() -> str:
    """Read the student's prediction of what some code prints, and return it as one text.

    An empty line or the end of input ends it.
    """
    console.print_text("Type what it prints, line by line. End with an empty line.")
    lines: list[str] = []
    try:
        while len(lines) < _MAX_ANSWER_LINES and (line := _read_line(f"Line {len(lines) + 1}")):
            lines.append(line)
    except EOFError as end:
        if isinstance(end, _Quit) or not lines:
            raise
    return "\n".join(lines)


def _read_choice(choices: Sequence[str], prompt: str) -> str | None:
    """Ask the student to pick one of the `choices`, by number or by text. Return None on a skip."""
    from grader.course.questions import matching_choice

    while text := _read_line(f"{prompt} (1-{len(choices)})"):
        numbered = re.fullmatch(r"(\d{1,3})[.)]?", text)
        if numbered and 1 <= int(numbered[1]) <= len(choices):
            return choices[int(numbered[1]) - 1]
        if choice := matching_choice(text, choices):
            return choice
        console.print_text(f"Type a number from 1 to {len(choices)}.")
    return None


def _read_line(prompt: str) -> str:
    """Return the line that the student types at a prompt. Raise `_Quit` if they type q."""
    text = console.ask(f"{prompt}: ")
    if text.lower() in ("q", "quit"):
        raise _Quit
    return text[:_MAX_LINE_LENGTH]


def _print_feedback(question: "Question", key: "AnswerKey | None", answer: tuple[str, ...]) -> None:
    """Print whether an answer is right, the right answer if it is not, and the explanation."""
    from grader.course.questions import is_right

    if key is None:
        console.print_text("Noted. Your teacher marks this one.")
        return
    if is_right(question, key, answer):
        console.print_text("Right.")
    elif question.kind == "match":
        console.print_text("Not quite. The answer is:")
        for term, meaning in zip(question.terms, key.accept, strict=True):
            console.print_wrapped(f"  {term}: {meaning}")
    else:
        separator = "\n" if "\n" in key.accept[0] else " "
        console.print_text(f"Not quite. The answer is:{separator}{key.accept[0]}")
    console.print_wrapped(key.why)
