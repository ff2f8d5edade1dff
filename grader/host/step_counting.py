"""Counts the steps that the student's code takes, and stops it at a limit.

A step is a line, a return or an exception. Unlike a time, a count of steps is the same on every run
and every machine.
"""

import re
import sys
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

_MAX_SAMPLED_CALLS = 40
"""In how many calls of each function the types of the variables are recorded."""
_KINDS: tuple[tuple[Any, str], ...] = (
    (bool, "truth"),
    ((int, float), "number"),
    (str, "text"),
    ((list, tuple, range), "sequence"),
    ((dict, set), "table"),
    (type(None), "none"),
)
TraceFunction = Callable[[FrameType, str, Any], Any]


class OutOfSteps(BaseException):
    """The student's code has run more steps (lines, returns and exceptions) than its limit.

    This is not an `Exception`, so that the student's `except Exception` does not catch it.
    """


class StepCounter:
    """Counts the steps of one run. A step is a line, return or exception in the student's code."""

    def __init__(self, files: Mapping[str, str], limit: int, with_coverage: bool = False) -> None:
        """Make a counter that raises OutOfSteps in the student's code after `limit` steps.

        `files` maps the path of each of the student's modules to its name. With `with_coverage`,
        the counter also records which lines run and the types of the variables.
        """
        self._coverage = coverage = _CoverageRecorder(files) if with_coverage else None
        steps = other_calls = entries = 0

        def count(frame: FrameType, event: str, argument: Any) -> TraceFunction:
            nonlocal steps
            steps += 1
            # Any other event may come from closing a generator. Python would ignore the exception
            # there, and stop tracing.
            if steps > limit and event == "line":
                raise OutOfSteps
            if coverage:
                coverage.note(frame, event, argument, is_late=2 * steps > limit)
            return count

        def on_call(frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
            nonlocal other_calls, entries
            if frame.f_code.co_filename in files:
                if (caller := frame.f_back) and caller.f_code.co_filename not in files:
                    entries += 1
                return count
            other_calls += 1
            return None

        self._counts: Callable[[], list[int]] = lambda: [steps, other_calls, entries, steps > limit]
        self._on_call = on_call

    @property
    def has_run_out(self) -> bool:
        return bool(self._counts()[-1])

    def start(self) -> None:
        sys.settrace(self._on_call)

    def stop(self) -> list[Any]:
        """Stop counting, and return the results as a list.

        It has the number of steps, the number of calls of Python functions that are not the
        student's, the number of times that these called the student's code, whether the limit was
        exceeded, and the coverage data or None.
        """
        sys.settrace(None)
        return [*self._counts(), self._coverage.as_data() if self._coverage else None]


class _CoverageRecorder:
    """Records which of the student's lines run, raise or return None, and the variables' types."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = files
        self._lines: set[tuple[str, int]] = set()
        self._late_lines: set[tuple[str, int]] = set()
        self._nones: set[tuple[str, int]] = set()
        self._raised: list[tuple[str, int]] = []
        self._error: Any = None
        self._kinds: set[tuple[str, str]] = set()
        self._return_counts: dict[Any, int] = {}

    def note(self, frame: FrameType, event: str, argument: Any, is_late: bool) -> None:
        code = frame.f_code
        place = self._files[code.co_filename], frame.f_lineno or 0
        if event == "line":
            self._lines.add(place)
            if is_late:
                self._late_lines.add(place)
            self._raised, self._error = [], None  # Any exception has been caught.
        elif event == "exception":
            if argument[1] is not self._error and argument[0] is not StopIteration:
                self._error, self._raised = argument[1], [place]
                if argument[0] in (NameError, UnboundLocalError, AttributeError):
                    names = re.findall(r"'(\w+)'", str(argument[1]))
                    self._kinds.update((name, "unset") for name in names[-1:])
        elif event == "return":
            if argument is None and self._error is None and code.co_name[0] != "<":
                self._nones.add(place)
            seen = self._return_counts[code] = self._return_counts.get(code, 0) + 1
            if seen <= _MAX_SAMPLED_CALLS:
                values = [*frame.f_locals.items()]
                if self._error is None:
                    values.append((f"{code.co_name}()", argument))
                self._kinds.update((str(name), _kind_of(value)) for name, value in values)

    def as_data(self) -> list[Any]:
        """Return the fields of `Coverage`, in `feedback/suspects/runners.py`, as lists."""
        fields = self._lines, self._raised, self._nones, self._kinds, self._late_lines
        return [sorted(each) for each in fields]


def _kind_of(value: Any) -> str:
    """Return a rough name for a value's type, such as "number" or "sequence"."""
    found = (name for kinds, name in _KINDS if issubclass(type(value), kinds))
    return next(found, "function" if callable(value) else "object")
