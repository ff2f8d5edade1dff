"""Reads the answer key of a lesson's questions, `answers.yaml`, and marks a student's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.course import yamlfile
from grader.course.exercise import Exercise
from grader.course.model import Question
from grader.course.typed_answers import folded, matches_key
from grader.errors import UsageError, suggest
from grader.results import Reply, Result

FORMAT = 1
Answers = Mapping[str, tuple[str, ...]]
"""A student's answers, by question id. Each has one item, or for a match, one for each term."""


@dataclass(frozen=True)
class AnswerKey:
    """The right answers to one question."""

    id: str
    accept: tuple[str, ...]
    """Every answer that is right. For a match, the right choice for each term, in order."""
    why: str = ""
    """The explanation of the answer."""


@dataclass(frozen=True)
class _KeyFile:
    answers: tuple[AnswerKey, ...] = ()
    format: int = FORMAT


def is_right(question: Question, key: AnswerKey, answer: tuple[str, ...]) -> bool:
    """Return whether a student's answer to a lesson's question agrees with the answer key."""
    if question.choices:
        given, accepted = (
            _as_exact_choices(question, answer),
            _as_exact_choices(question, key.accept),
        )
        return given == accepted if question.kind == "match" else "".join(given) in accepted
    typed = "\n".join(answer)
    return any(matches_key(question.kind, question.ask, typed, each) for each in key.accept)


def _as_exact_choices(question: Question, texts: tuple[str, ...]) -> tuple[str, ...]:
    """Replace each text that stands for one of a question's choices with that choice's wording."""
    return tuple(matching_choice(text, question.choices) or text for text in texts)


def matching_choice(text: str, choices: Sequence[str]) -> str | None:
    """Return the option of a multiple-choice question that a text stands for, or None.

    An exact match is preferred. Otherwise case, spaces and a final full stop are ignored.
    """
    alike = (each for each in choices if folded(each) == folded(text))
    return text if text in choices else next(alike, None)


def practice_keys(exercise: Exercise) -> dict[str, AnswerKey]:
    """Return the answer keys of the questions that are only for practice, by question id.

    Only these may be put into a web page, because anyone can read a page's source.
    """
    keys = read_keys(exercise)
    return {
        each.id: replace(key, accept=_as_exact_choices(each, key.accept))
        for each in exercise.spec.questions
        if each.practice and (key := keys.get(each.id))
    }


def read_keys(exercise: Exercise) -> dict[str, AnswerKey]:
    """Return the answer key of each question in an exercise's lesson, by question id.

    Raise UsageError if `answers.yaml` is invalid, and return {} if there is no such file. A handout
    has keys only for the questions that are for practice.
    """
    if exercise.is_handed_out:
        kept = exercise.handout.keys
        return {key["id"]: AnswerKey(key["id"], tuple(key["accept"]), key["why"]) for key in kept}
    path = exercise.key_file
    if not path.exists():
        return {}
    questions = {question.id: question for question in exercise.spec.questions}
    keys: dict[str, AnswerKey] = {}
    for key in yamlfile.read(path, _KeyFile, FORMAT).answers:
        if key.id not in questions:
            raise UsageError(
                f'{path}: there is no question "{key.id}". {suggest(key.id, questions)}'
            )
        if key.id in keys:
            raise UsageError(f'{path}: "{key.id}" is answered twice. Keep one.')
        if problem := _problem_with_key(questions[key.id], key):
            raise UsageError(f'{path}: "{key.id}" {problem}.')
        keys[key.id] = key
    if missing := [id for id in questions if id not in keys]:
        raise UsageError(f'{path}: the question "{missing[0]}" has no answer. Add one.')
    return keys


def _problem_with_key(question: Question, key: AnswerKey) -> str:
    """Return what is wrong with a question's answer key, as the end of a sentence, or ""."""
    accepted = list(map(folded, key.accept))
    has_unknown_choice = not set(accepted) <= set(map(folded, question.choices))
    if not accepted or "" in accepted:
        return 'has an empty answer. Write it after "accept:"'
    if question.kind == "match" and (len(accepted) != len(question.terms) or has_unknown_choice):
        return "must accept one of its choices for each term, in the order of the terms"
    if question.kind == "choice" and has_unknown_choice:
        return "accepts something that is not among its choices. Copy the choice's text"
    return ""


def with_replies(result: Result, exercise: Exercise, answers: Answers) -> Result:
    """Mark a student's answers to the lesson's questions, and return the result with them added.

    Only questions that have a `weight` in exercise.yaml earn points.
    """
    replies = replies_to(exercise, answers)
    return replace(result, questions=replies, max_score=exercise.spec.max_score)


def replies_to(exercise: Exercise, answers: Answers) -> tuple[Reply, ...]:
    """Mark a student's answers, and return one `Reply` for each question of the exercise."""
    keys = read_keys(exercise) if answers else {}
    replies = []
    for question in exercise.spec.questions:
        answer = answers.get(question.id, ())
        key = keys.get(question.id)
        reply = Reply(question.id, "unmarked" if answer else "unanswered", answer, question.weight)
        if answer and key:
            reply = replace(reply, outcome="right" if is_right(question, key, answer) else "wrong")
        replies.append(reply)
    return tuple(replies)
