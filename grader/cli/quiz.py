"""`grade quiz ID`."""

import contextlib
import re
import textwrap
from argparse import Namespace
from collections.abc import Sequence

from grader.cli import console, courses
from grader.course.catalogue import near
from grader.course.exercise import Exercise
from grader.course.model import Question
from grader.course.privacy import ANSWERS
from grader.course.questions import Key, choice_meant, is_right, read_keys, replies_to
from grader.course.submissions import answers as saved
from grader.reports import pictures, wording
from grader.student.workspace import own_file

_LONGEST = 500
_MOST_LINES = 50


class _Quit(EOFError):
    """The student has typed q. Unlike the end of input, that never completes an answer."""


def run(options: Namespace) -> int:
    if options.drill:
        return _drill(courses.exercise_to_run(options)[1])
    _, exercise = courses.exercise_to_read(options)
    questions, keys = exercise.spec.questions, read_keys(exercise)
    if not questions:
        console.say(f"{exercise.id} has no questions.")
        return 0
    file = own_file(exercise)
    answers = dict(saved.read(saved.beside(file), exercise)) if file else {}
    is_saved = bool(answers)

    def ask(question: Question, heading: str) -> bool:
        nonlocal is_saved
        _show(question, heading, answers.get(question.id, ()))
        if answer := _listen(question):
            answers[question.id] = answer
            is_saved = bool(file and saved.save(file, exercise, question.id, answer))
        return bool(answer)

    console.tell(
        "Press Enter alone to skip a question, or to keep your last answer. Type q to stop."
    )
    with contextlib.suppress(EOFError):
        missed = []
        for number, question in enumerate(questions, start=1):
            key = keys.get(question.id)
            if not ask(question, f"Question {number} of {len(questions)}"):
                continue
            if key and not is_right(question, key, answers[question.id]):
                console.say("Not quite. You get another try at the end.")
                missed.append(question)
            else:
                _explain(question, key, answers[question.id])
        for question in missed:
            ask(question, "Once more. Or press Enter alone to see the answer.")
            _explain(question, keys[question.id], answers[question.id])
    console.say(f"\n{wording.tally(replies_to(exercise, answers))}.")
    if file and is_saved:
        console.say(f"Your answers are in {near(file.with_name(ANSWERS))}.")
    elif answers:
        console.say(
            "Nothing was saved. To keep answers, work in a folder made by `grade init DIR`."
        )
    return 0


def _drill(exercise: Exercise) -> int:
    import secrets

    from grader.student.lessons.generated import QuestionGenerator

    generator, verdicts = QuestionGenerator(exercise), list[bool]()
    console.tell("Press Enter alone to see the worked answer. Type q to stop.")
    with contextlib.suppress(EOFError):
        while True:
            question = generator.make(len(verdicts), secrets.token_hex())
            console.say(f"\nQuestion {len(verdicts) + 1}")
            console.tell(question.ask)
            drawn = (
                "\n".join(["", *pictures.lines(question.picture), ""]) if question.picture else ""
            )
            console.say(drawn if console.is_unicode() else drawn.translate(pictures.TO_ASCII))
            verdicts.append(question.is_right(typed := _read("Your answer")))
            missed = f"{'Not quite. ' * bool(typed)}The answer is: {question.key}"
            console.say("Right." if verdicts[-1] else missed)
            for line in question.worked.split("\n"):
                console.tell(line)
    console.say(f"\n{sum(verdicts)} of {len(verdicts)} right.")
    return 0


def _show(question: Question, heading: str, last: Sequence[str]) -> None:
    console.say(f"\n{heading}")
    console.tell(question.ask)
    if question.code:
        console.say(f"\n{textwrap.indent(question.code, '    ')}\n")
    for number, choice in enumerate(question.choices, start=1):
        console.tell(f"  {number}. {choice}")
    if last:
        console.say(f"Your last answer: {'; '.join(last)}")


def _listen(question: Question) -> tuple[str, ...]:
    """Empty to skip. Raises EOFError to stop."""
    if question.kind == "choice":
        return _choose(question.choices, "Your choice")
    if question.kind == "match":
        answer: tuple[str, ...] = ()
        for term in question.terms:
            if not (chosen := _choose(question.choices, term)):
                return ()
            answer += chosen
        return answer
    if question.kind != "predict":
        text = _read("In the blank" if question.kind == "blank" else "Your answer")
        return (text,) if text else ()
    console.say("Type what it prints, line by line. End with an empty line.")
    lines: list[str] = []
    try:
        while len(lines) < _MOST_LINES and (line := _read(f"Line {len(lines) + 1}")):
            lines.append(line)
    except EOFError as end:
        if isinstance(end, _Quit) or not lines:
            raise
    return ("\n".join(lines),) if lines else ()


def _choose(choices: Sequence[str], prompt: str) -> tuple[str, ...]:
    while text := _read(f"{prompt} (1-{len(choices)})"):
        numbered = re.fullmatch(r"(\d{1,3})[.)]?", text)
        if numbered and 1 <= int(numbered[1]) <= len(choices):
            return (choices[int(numbered[1]) - 1],)
        if found := choice_meant(text, choices):
            return (found,)
        console.say(f"Type a number from 1 to {len(choices)}.")
    return ()


def _read(prompt: str) -> str:
    text = console.ask(f"{prompt}: ")
    if text.lower() in ("q", "quit"):
        raise _Quit
    return text[:_LONGEST]


def _explain(question: Question, key: Key | None, answer: tuple[str, ...]) -> None:
    if key is None:
        console.say("Noted. Your teacher marks this one.")
        return
    if is_right(question, key, answer):
        console.say("Right.")
    elif question.kind == "match":
        console.say("Not quite. The answer is:")
        for term, meaning in zip(question.terms, key.accept, strict=True):
            console.tell(f"  {term}: {meaning}")
    else:
        gap = "\n" if "\n" in key.accept[0] else " "
        console.say(f"Not quite. The answer is:{gap}{key.accept[0]}")
    console.tell(key.why)
