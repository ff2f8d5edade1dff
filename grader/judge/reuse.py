"""Short cuts that load a file again in a host at hand. Starting a host is the largest cost.

None of them decides anything against a submission: if one fails or is slow, a new host is asked.
"""

import re
from collections.abc import Sequence

from grader.course.calls import Call
from grader.program.program import LastCall, Program, Trial
from grader.program.raised import Raised
from grader.sandbox.host import Stopped

# Code that cannot be seen to keep anything outside its own globals.
_HARMLESS_IMPORT = re.compile(
    r"(?m)^(import (math|functools|typing)|from (__future__|math|functools|typing|collections"
    r"(\.abc)?) import [\w, ]+)$"
)
_REACHES_OUT = re.compile(
    r"\b(import|open|eval|exec|\w+attr|vars|globals|__(?!name|main)\w+__)\b|\.\w+ *=[^=]"
)


def _quick(program: Program) -> float:
    limits = program.exercise.spec.limits
    return min(limits.cpu_seconds, limits.wait_seconds) / 40


def glimpse_script(program: Program) -> str:
    """What the file prints as a script, in the host at hand. Empty if that is not quick.

    This host has seen hidden inputs, so the text is never to be shown.
    """
    if not program.alive or program.problems:
        return ""
    try:
        return program.rerun_as_script(_quick(program)).printed
    except Stopped:
        return ""
    finally:
        program.forget()


def call_each(program: Program, calls: Sequence[Call]) -> list[tuple[Trial, Raised | None]] | None:
    """Many public calls in one message. None unless they are quick, and all reach their function.

    They go to a newly loaded file, in a host that has seen no hidden input.
    """
    try:
        start_afresh(program)
        program.begin(_quick(program), _quick(program))
        for name in {call.function for call in calls}:
            program.require(name)
        rows = program.link.ask_each(calls)
    except Stopped:
        return None
    if any(raised and not raised.frames for _, raised, _ in rows):
        return None
    answers = []
    for call, (value, raised, printed) in zip(calls, rows, strict=True):
        last = LastCall(call.function, (), {}, value, raised is None, bool(printed))
        answers.append((Trial(last, used=True, printed=printed), raised))
    return answers


def start_afresh(program: Program) -> None:
    """The next call goes to code that remembers nothing, in a host with no hidden input."""
    link = program.link
    is_as_new = link.is_unused or _is_self_contained(program)
    if program.alive and not link.has_seen_hidden and is_as_new and not program.problems:
        try:
            return program.load_again(_quick(program))
        except Stopped:
            pass
    program.forget()


def _is_self_contained(program: Program) -> bool:
    if program.exercise.is_java:
        return not re.search(r"Propert|File|Thread", program.submission.main.text)
    texts = (_HARMLESS_IMPORT.sub("", source.text) for source in program.sources.values())
    return not any(map(_REACHES_OUT.search, texts))
