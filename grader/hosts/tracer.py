"""Reports each call, line and return of the student's own code, as it happens."""

import reprlib
from collections.abc import Callable, Mapping
from types import FrameType, ModuleType
from typing import Any

from grader.games import Game
from grader.remote.proxies import is_handle

_MOST_VARIABLES = 20
_LONGEST = 120


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 10
        self.maxstring = self.maxother = 60

    def repr_instance(self, value: Any, level: int) -> str:
        if isinstance(value, Game):
            return type(value).__name__
        if type(value).__repr__ is vars(object)["__repr__"]:  # Its address differs in each run.
            return f"<{type(value).__name__}>"
        if is_handle(value) or callable(value):
            return "<function>" if callable(value) else "<object>"
        return super().repr_instance(value, level)


def brief(value: Any) -> str:
    try:
        text = _Brief().repr(value)
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."


class Tracer:
    """For `sys.settrace`. A comprehension or a lambda is part of the line that it is on."""

    def __init__(self, files: Mapping[str, str], send: Callable[[list[Any]], None]) -> None:
        self._files, self._send = files, send
        self._error = ""

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "Tracer | None":
        code = frame.f_code
        if code.co_filename not in self._files:
            return None
        is_top = code.co_name == "<module>"
        if is_top:
            if frame.f_globals.get("__name__") != "__main__":
                return None
        elif code.co_name.startswith("<") or not code.co_flags & 1:  # A class's body has no 1.
            return None
        if event == "exception":
            self._error = argument[0].__name__
            return self
        value = ""
        if event != "return":
            self._error = ""
        elif self._error:
            event, value = "raise", self._error
        else:
            value = brief(argument)
        if event == "line" or not is_top:
            place = [self._files[code.co_filename], frame.f_lineno or 0, code.co_name]
            self._send(["step", event, *place, _variables(frame, event), value])
        return self


def _variables(frame: FrameType, event: str) -> list[list[str]]:
    """On a call they are the arguments. Elsewhere, functions and modules are left out."""
    code = frame.f_code
    shown = [
        [name, brief(value)]
        for name, value in list(frame.f_locals.items())
        if type(name) is str
        and not name.startswith(("__", "."))
        and (
            name in code.co_varnames
            if event == "call"
            else not (callable(value) or isinstance(value, ModuleType))
        )
    ]
    return shown[:_MOST_VARIABLES]
