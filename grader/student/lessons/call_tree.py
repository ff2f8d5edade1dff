"""A trace as an indented tree of calls, for a terminal."""

from collections.abc import Iterator
from itertools import groupby

from grader.feedback.tracing import Called, Trace

MOST_LINES = 150
_DEEPEST = 15
_A_SCREEN = 30


def lines(trace: Trace, boxes: bool) -> list[str]:
    """A tree that is longer than a screen leaves out what cannot show the fault."""
    drawn = _drawn(trace, boxes, set())
    if len(drawn) <= _A_SCREEN:
        return drawn
    quiet = [each for each in trace.calls.all() if _is_quiet(trace, each)]
    helpers = _helpers(trace, quiet)
    right = [each for each in quiet if each.is_right and each.inner and not each.first_wrong]
    right = [each for each in right if each not in trace.calls.inner]
    hidden = {n for each in helpers for n in range(each.start, (each.end or 0) + 1)}
    hidden |= {n for each in right for n in range(each.start + 1, each.end or 0)}
    names = ", ".join(dict.fromkeys(trace.steps[each.start].function for each in helpers))
    omitted = [f"calls of {names}"] * bool(helpers) + ["the inside of right calls"] * bool(right)
    notes = ["", f"Left out: {', and '.join(omitted)}. --format html shows every step."]
    return _drawn(trace, boxes, hidden) + notes * bool(omitted)


def _is_quiet(trace: Trace, call: Called) -> bool:
    """Whether it returns, and prints nothing."""
    if call.end is None:
        return False
    first, last = trace.steps[call.start], trace.steps[call.end]
    return last.event == "return" and first.printed == last.printed


def _helpers(trace: Trace, quiet: list[Called]) -> list[Called]:
    """In a search, the calls that are no part of the recursion: a test for a win, and the like."""
    below: dict[Called, set[str]] = {}
    for call in trace.calls.all():
        names = ({trace.steps[each.start].function, *below[each]} for each in call.inner)
        below[call] = set().union(*names)
    del below[trace.calls]
    own = {call: trace.steps[call.start].function for call in below}
    searching = {own[call] for call in below if own[call] in below[call]}
    return [
        call
        for call in quiet
        if searching and call not in trace.calls.inner and not call.first_wrong
        if searching.isdisjoint({own[call], *below[call]})
    ]


def _drawn(trace: Trace, boxes: bool, hidden: set[int]) -> list[str]:
    bar, corner = ("│ ", "└ ") if boxes else ("| ", "` ")
    drawn: list[str] = []
    for is_deep, group in groupby(_lines(trace, corner, hidden), lambda line: line[0] > _DEEPEST):
        run = [bar * depth + text for depth, text in group]
        drawn += [f"{bar * (_DEEPEST + 1)}... {len(run)} deeper lines"] if is_deep else run
    if len(drawn) > MOST_LINES:
        drawn[MOST_LINES:] = [f"... and {len(drawn) - MOST_LINES} more lines"]
    return drawn


def _lines(trace: Trace, corner: str, hidden: set[int]) -> Iterator[tuple[int, str]]:
    """Each with its depth."""
    depth = printed = 0
    opened = ""  # A call whose line is held back, in case it returns at once.
    marks = _marks(trace)

    for number, step in enumerate([*trace.steps, None]):
        if number in hidden:
            continue
        text = trace.printed[printed : step.printed if step else None]
        printed += len(text)
        if opened and (text or step is None or step.event == "call"):
            yield depth - 1, opened
            opened = ""
        yield from ((depth, f"printed: {line[:200]}") for line in text.splitlines())
        if step is None or step.event == "line":
            continue
        if step.event == "call":
            opened = step.as_call
            depth += 1
            continue
        depth = max(depth - 1, 0)
        outcome = f"raised {step.value}" if step.event == "raise" else step.value
        outcome += marks.get(number, "")
        yield depth, f"{opened} -> {outcome}" if opened else f"{corner}-> {outcome}"
        opened = ""


def _marks(trace: Trace) -> dict[int | None, str]:
    """By the step at which a call ends."""
    first = trace.calls.first_wrong
    return {
        call.end: f"   <- {'first wrong call' if call is first else 'wrong'}: "
        f"expected {call.expected}"
        for call in trace.calls.all()
        if call.is_right is False
    }
