"""Counts the steps that the student's code takes, and stops it at a limit.

A count is the same on every run and every machine, which a time is not.
"""

import sys
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

_MOST_FRAMES = 40
"""The kinds of the variables are read in this many calls of each function."""
_KINDS: tuple[tuple[Any, str], ...] = (
    (bool, "truth"),
    ((int, float), "number"),
    (str, "text"),
    ((list, tuple, range), "sequence"),
    ((dict, set), "table"),
    (type(None), "none"),
)
Trace = Callable[[FrameType, str, Any], Any]


class OutOfSteps(BaseException):
    """It is no Exception, so that the student's `except Exception` does not catch it."""


class StepCounter:
    """One run under a limit. A step is a line of the student's, or a return from one."""

    def __init__(self, files: Mapping[str, str], limit: int, with_survey: bool = False) -> None:
        """`files` maps the path of each of the student's modules to its name."""
        self._survey = survey = _Survey(files) if with_survey else None
        steps = others = 0

        def count(frame: FrameType, event: str, argument: Any) -> Trace:
            nonlocal steps
            steps += 1
            if steps > limit:
                raise OutOfSteps
            if survey:
                survey.note(frame, event, argument)
            return count

        def on_call(frame: FrameType, event: str, argument: Any) -> Trace | None:
            nonlocal others
            if frame.f_code.co_filename in files:
                return count
            others += 1
            return None

        self._counts: Callable[[], list[int]] = lambda: [steps, others, steps > limit]
        self._on_call = on_call

    @property
    def has_run_out(self) -> bool:
        return bool(self._counts()[2])

    def start(self) -> None:
        sys.settrace(self._on_call)

    def stop(self) -> list[Any]:
        """The steps, the calls of other code, whether the limit was passed, and the survey."""
        sys.settrace(None)
        return [*self._counts(), self._survey and self._survey.as_data()]


class _Survey:
    """Which lines run, where an exception or a None starts, and what the variables hold."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = files
        self._lines: set[tuple[str, int]] = set()
        self._nones: set[tuple[str, int]] = set()
        self._raised: list[tuple[str, int]] = []
        self._error: Any = None
        self._kinds: set[tuple[str, str]] = set()
        self._frames: dict[Any, int] = {}

    def note(self, frame: FrameType, event: str, argument: Any) -> None:
        code = frame.f_code
        place = self._files[code.co_filename], frame.f_lineno or 0
        if event == "line":
            self._lines.add(place)
            self._raised, self._error = [], None  # It has been caught.
        elif event == "exception":
            if argument[1] is not self._error and argument[0] is not StopIteration:
                self._error, self._raised = argument[1], [place]
        elif event == "return":
            if argument is None and self._error is None and code.co_name[0] != "<":
                self._nones.add(place)
            seen = self._frames[code] = self._frames.get(code, 0) + 1
            if seen <= _MOST_FRAMES:
                values = [*frame.f_locals.items()]
                values += [(f"{code.co_name}()", argument)] * (self._error is None)
                self._kinds.update((str(name), _kind_of(value)) for name, value in values)

    def as_data(self) -> list[Any]:
        return [sorted(each) for each in (self._lines, self._raised, self._nones, self._kinds)]


def _kind_of(value: Any) -> str:
    found = (name for kinds, name in _KINDS if issubclass(type(value), kinds))
    return next(found, "function" if callable(value) else "object")
