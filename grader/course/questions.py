"""A lesson's questions, their key in `answers.yaml`, and what makes an answer right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.course import yamlfile
from grader.course.exercise import Exercise
from grader.course.model import Question
from grader.course.typed_answers import folded, says_the_same
from grader.errors import UsageError, suggest
from grader.results import Reply, Result

FORMAT = 1
Answers = Mapping[str, tuple[str, ...]]
"""By question. An answer has one part, or for a match, one for each term."""


@dataclass(frozen=True)
class Key:
    id: str
    accept: tuple[str, ...]
    """Each right answer. For a match: the meanings, in the order of the terms."""
    why: str = ""


@dataclass(frozen=True)
class _KeyFile:
    answers: tuple[Key, ...] = ()
    format: int = FORMAT


def is_right(question: Question, key: Key, answer: tuple[str, ...]) -> bool:
    if question.choices:
        given, accepted = _as_choices(question, answer), _as_choices(question, key.accept)
        return given == accepted if question.kind == "match" else "".join(given) in accepted
    typed = "\n".join(answer)
    return any(says_the_same(question.kind, question.ask, typed, each) for each in key.accept)


def _as_choices(question: Question, texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(choice_meant(text, question.choices) or text for text in texts)


def choice_meant(text: str, choices: Sequence[str]) -> str | None:
    """The choice with this text, else the first that differs from it only in case or spaces."""
    alike = (each for each in choices if folded(each) == folded(text))
    return text if text in choices else next(alike, None)


def practice_keys(exercise: Exercise) -> dict[str, Key]:
    """Anyone can read a page's source, so a question that is marked has no key in it."""
    keys = read_keys(exercise)
    return {
        each.id: replace(key, accept=_as_choices(each, key.accept))
        for each in exercise.spec.questions
        if each.practice and (key := keys.get(each.id))
    }


def read_keys(exercise: Exercise) -> dict[str, Key]:
    """Empty where there is no key. A handout has those of the practice questions."""
    if exercise.is_handed_out:
        kept = exercise.handout.keys
        return {key["id"]: Key(key["id"], tuple(key["accept"]), key["why"]) for key in kept}
    path = exercise.key_file
    if not path.exists():
        return {}
    questions = {question.id: question for question in exercise.spec.questions}
    keys: dict[str, Key] = {}
    for key in yamlfile.read(path, _KeyFile, FORMAT).answers:
        if key.id not in questions:
            raise UsageError(
                f'{path}: there is no question "{key.id}". {suggest(key.id, questions)}'
            )
        if (
            fault := "is answered twice. Keep one"
            if key.id in keys
            else _fault(questions[key.id], key)
        ):
            raise UsageError(f'{path}: "{key.id}" {fault}.')
        keys[key.id] = key
    if missing := [id for id in questions if id not in keys]:
        raise UsageError(f'{path}: the question "{missing[0]}" has no answer. Add one.')
    return keys


def _fault(question: Question, key: Key) -> str:
    accepted, choices = sorted(map(folded, key.accept)), sorted(map(folded, question.choices))
    if not accepted or "" in accepted:
        return 'has an empty answer. Write it after "accept:"'
    if question.kind == "match" and (
        len(accepted) != len(question.terms) or set(accepted) - set(choices)
    ):
        return "must accept one of its choices for each term, in the order of the terms"
    if question.kind == "choice" and set(accepted) - set(choices):
        return "accepts something that is not among its choices. Copy the choice's text"
    return ""


def with_replies(result: Result, exercise: Exercise, answers: Answers) -> Result:
    """Only a question with a weight adds to the score, and to the maximum."""
    replies = replies_to(exercise, answers)
    return replace(result, questions=replies, max_score=exercise.spec.max_score)


def replies_to(exercise: Exercise, answers: Answers) -> tuple[Reply, ...]:
    keys = read_keys(exercise) if answers else {}
    replies = []
    for question in exercise.spec.questions:
        answer, key = answers.get(question.id, ()), keys.get(question.id)
        reply = Reply(question.id, "unmarked" if answer else "unanswered", answer, question.weight)
        if answer and key:
            reply = replace(reply, outcome="right" if is_right(question, key, answer) else "wrong")
        replies.append(reply)
    return tuple(replies)
