"""Describes a wrong answer in a form that can be compared with those of known mistakes."""

import zlib

from grader.course.practice import Case, in_whole_numbers
from grader.sandbox.program.answers import Answer
from grader.sandbox.program.display import as_plain, show

_CONTAINERS = (list, tuple, set, frozenset, dict)


def behaviour(answer: Answer, case: Case) -> str:
    """A wrong answer, without the details in which programs with one mistake differ."""
    if answer.trial.cause:
        return answer.trial.cause.outcome
    if answer.raised:
        return f"raises {answer.raised.base}{' below zero' * answer.raised.below_zero}"
    if answer.is_among(case.answers) and answer.counted:
        # Which leaves are read is the same in every style. How often they are is not.
        leaves = sorted(set(map(repr, answer.counted.reads)))
        if case.at_most.leaves is None or len(leaves) <= case.at_most.leaves:
            return "too many reads"
        return f"reads {len(leaves)} ({zlib.crc32(' '.join(leaves).encode()):x})"
    value = as_plain(answer.value)
    if type(value) in _CONTAINERS and type(case.answers[0]) is not type(value):
        return f"a {type(value).__name__}"
    if type(value) is float:
        value = round(value, 9)  # The order of a sum changes its last digits.
        value = int(value) if value.is_integer() else value
    if type(value) in (set, frozenset):
        value = sorted(map(show, value))  # Their own order changes from run to run.
    return in_whole_numbers(show(value))
