"""Describes a wrong answer in a form that can be compared with those of known mistakes."""

import zlib

from grader.course.practice import Case, strip_point_zero
from grader.sandbox.program.answers import Answer
from grader.sandbox.program.display import as_plain, show

_CONTAINERS = (list, tuple, set, frozenset, dict)


def describe_behaviour(answer: Answer, case: Case) -> str:
    """Return a short description of a wrong answer, such as "3" or "raises IndexError".

    The description omits details that differ between programs with the same mistake. These texts
    are stored in `practice.json` and in handouts, and are compared as text, so their wording must
    not change.
    """
    if answer.trial.cause:
        return answer.trial.cause.outcome
    if answer.raised:
        suffix = " below zero" if answer.raised.below_zero else ""
        return f"raises {answer.raised.base}{suffix}"
    if answer.is_among(case.answers) and answer.counted:
        # The answer is right, but took too many reads. Programs with one mistake read the same
        # leaves, although not equally often.
        leaves = sorted(set(map(repr, answer.counted.reads)))
        if case.at_most.leaves is None or len(leaves) <= case.at_most.leaves:
            return "too many reads"
        return f"reads {len(leaves)} ({zlib.crc32(' '.join(leaves).encode()):x})"
    value = as_plain(answer.value)
    if type(value) in _CONTAINERS and type(case.answers[0]) is not type(value):
        return f"a {type(value).__name__}"
    if type(value) is float:
        value = round(value, 9)  # The last digits depend on the order of the additions.
        value = int(value) if value.is_integer() else value
    if type(value) in (set, frozenset):
        value = sorted(map(show, value))  # A set's order can change from run to run.
    return strip_point_zero(show(value))
