"""Draws the recorded run of a program (a trace) as an indented tree of calls, for a terminal."""

from collections.abc import Iterator
from itertools import groupby

from grader.feedback.tracing import ExecutionTrace, TracedCall

_MAX_LINES = 150
_MAX_DEPTH = 15
_MAX_PRINTED_LENGTH = 200
_LINES_ON_A_SCREEN = 30


def draw(trace: ExecutionTrace, use_unicode: bool) -> list[str]:
    """Return lines of text that show the calls in a recorded run as an indented tree.

    If the tree is longer than a screen, calls that cannot help to find a bug are left out, such as
    those inside a call that returned the right value. A last line then says so.
    """
    whole_tree = _draw_steps(trace, use_unicode, hidden_steps=set())
    if len(whole_tree) <= _LINES_ON_A_SCREEN:
        return whole_tree

    # A call is never left out if it is at the top level, prints, raises, or contains a wrong call.
    uneventful = [
        call
        for call in trace.calls.all()
        if _returns_silently(trace, call) and call not in trace.calls.inner and not call.first_wrong
    ]
    helper_calls = _helper_calls(trace, uneventful)
    right_calls = [call for call in uneventful if call.is_right and call.inner]
    hidden_steps: set[int] = set()
    for call in helper_calls:
        hidden_steps.update(range(call.start, (call.end or 0) + 1))
    for call in right_calls:
        hidden_steps.update(range(call.start + 1, call.end or 0))

    left_out = []
    if helper_calls:
        names = dict.fromkeys(trace.steps[call.start].function for call in helper_calls)
        left_out.append(f"calls of {', '.join(names)}")
    if right_calls:
        left_out.append("the inside of right calls")
    lines = _draw_steps(trace, use_unicode, hidden_steps)
    if left_out:
        lines += ["", f"Left out: {', and '.join(left_out)}. --format html shows every step."]
    return lines


def _returns_silently(trace: ExecutionTrace, call: TracedCall) -> bool:
    """Return whether a call returns normally, and prints nothing while it runs."""
    if call.end is None:
        return False
    first, last = trace.steps[call.start], trace.steps[call.end]
    return last.event == "return" and first.printed == last.printed


def _helper_calls(trace: ExecutionTrace, candidates: list[TracedCall]) -> list[TracedCall]:
    """Return those of the `candidates` that play no part in the traced program's recursion.

    An example is a call that only tests whether a game is won. If the program has no recursion,
    return none of them.
    """
    functions_inside: dict[TracedCall, set[str]] = {}
    for call in trace.calls.all():  # Inner calls come before the call that contains them.
        functions_inside[call] = set()
        for inner in call.inner:
            functions_inside[call] |= {trace.steps[inner.start].function, *functions_inside[inner]}
    del functions_inside[trace.calls]  # That is the whole run, and not a call.

    function_of = {call: trace.steps[call.start].function for call in functions_inside}
    recursive = {name for call, name in function_of.items() if name in functions_inside[call]}
    if not recursive:
        return []
    return [
        call
        for call in candidates
        if recursive.isdisjoint({function_of[call], *functions_inside[call]})
    ]


def _draw_steps(trace: ExecutionTrace, use_unicode: bool, hidden_steps: set[int]) -> list[str]:
    """Return the indented lines of a trace's tree of calls, limited in depth and in number.

    Steps of the trace whose indexes are in `hidden_steps` are left out.
    """
    bar, corner = ("│ ", "└ ") if use_unicode else ("| ", "` ")
    entries = _depths_and_texts(trace, corner, hidden_steps)
    lines: list[str] = []
    for is_too_deep, group in groupby(entries, lambda entry: entry[0] > _MAX_DEPTH):
        indented = [bar * depth + text for depth, text in group]
        if is_too_deep:
            lines.append(f"{bar * (_MAX_DEPTH + 1)}... {len(indented)} deeper lines")
        else:
            lines += indented
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [f"... and {len(lines) - _MAX_LINES} more lines"]
    return lines


def _depths_and_texts(
    trace: ExecutionTrace, corner: str, hidden_steps: set[int]
) -> Iterator[tuple[int, str]]:
    """Yield the depth and text of each line in a trace's tree of calls.

    A line shows a call, its return value, or printed output. `corner` is the symbol that starts the
    line of a return value. Steps whose indexes are in `hidden_steps` are left out.
    """
    depth = 0
    printed_length = 0
    # The latest call is held back. If it returns at once, call and result share one line.
    pending_call = ""
    notes = _wrong_call_notes(trace)

    for number, step in enumerate([*trace.steps, None]):  # None stands for the end of the run.
        if number in hidden_steps:
            continue
        output = trace.printed[printed_length : step.printed if step else None]
        printed_length += len(output)
        if pending_call and (output or step is None or step.event == "call"):
            yield depth - 1, pending_call
            pending_call = ""
        for line in output.splitlines():
            yield depth, f"printed: {line[:_MAX_PRINTED_LENGTH]}"
        if step is None or step.event == "line":
            continue
        if step.event == "call":
            pending_call = step.as_call
            depth += 1
            continue
        depth = max(depth - 1, 0)
        outcome = f"raised {step.value}" if step.event == "raise" else step.value
        outcome += notes.get(number, "")
        yield depth, f"{pending_call} -> {outcome}" if pending_call else f"{corner}-> {outcome}"
        pending_call = ""


def _wrong_call_notes(trace: ExecutionTrace) -> dict[int | None, str]:
    """Return a note such as "<- wrong: expected 1" for each traced call that gave a wrong value.

    Each is keyed by the index of the trace's step at which the call ends.
    """
    first_wrong = trace.calls.first_wrong
    notes = {}
    for call in trace.calls.all():
        if call.is_right is False:
            label = "first wrong call" if call is first_wrong else "wrong"
            notes[call.end] = f"   <- {label}: expected {call.expected}"
    return notes
