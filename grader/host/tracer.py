"""Reports each call, line and return of the student's own code, as it happens."""

import reprlib
from collections.abc import Callable, Mapping
from itertools import islice
from opcode import opname
from types import FrameType, ModuleType
from typing import Any

from grader.games import Game
from grader.host.protocol.proxies import is_handle

_MOST_VARIABLES = 20
_LONGEST, _LONGEST_GLOBAL = 120, 600
_MOST_SORTED = 1000


class _Brief(reprlib.Repr):
    def __init__(self, most_items: int) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = most_items
        self.maxstring = self.maxother = 60

    def repr_dict(self, value: dict[Any, Any], level: int) -> str:
        """In the order in which it was filled."""
        items = islice(value.items(), self.maxdict if level > 0 else 0)
        shown = [f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for k, v in items]
        return "{" + ", ".join(shown + ["..."] * (len(value) > len(shown))) + "}"

    def repr_set(self, value: set[Any], level: int) -> str:
        return super().repr_set(set(islice(value, _MOST_SORTED)), level)

    def repr_instance(self, value: Any, level: int) -> str:
        if isinstance(value, Game):
            return type(value).__name__
        if type(value).__repr__ is vars(object)["__repr__"]:  # Its address differs in each run.
            return f"<{type(value).__name__}>"
        if is_handle(value) or callable(value):
            return "<function>" if callable(value) else "<object>"
        return super().repr_instance(value, level)


def brief(value: Any, longest: int = _LONGEST) -> str:
    try:
        text = _Brief(longest // 12).repr(value)
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= longest else text[: longest - 3] + "..."


class Tracer:
    """For `sys.settrace`. A comprehension or a lambda is part of the line that it is on."""

    def __init__(self, files: Mapping[str, str], send: Callable[[list[Any]], None]) -> None:
        self._files, self._send = files, send
        self._error = ""
        self._errors: dict[FrameType, str] = {}
        """Each frame's last, which may leave it after a `finally` or `with` has run."""
        self._globals: list[list[str]] = []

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
            self._error = self._errors[frame] = argument[0].__name__
            return self
        value = ""
        if event != "return":
            self._error = ""
        elif (error := self._errors.pop(frame, "")) and (self._error or not _returns(frame)):
            event, value = "raise", error
        else:
            value = brief(argument)
        if event == "line" or not is_top:
            place = [self._files[code.co_filename], frame.f_lineno or 0, code.co_name]
            before, self._globals = self._globals, _data(frame.f_globals, _LONGEST_GLOBAL)
            variables = [] if is_top else _variables(frame, event)
            changed = None if before == self._globals else self._globals
            self._send(["step", event, *place, variables, value, changed])
        return self


def _returns(frame: FrameType) -> bool:
    return opname[frame.f_code.co_code[frame.f_lasti]].startswith(("RETURN", "YIELD", "RESUME"))


def _variables(frame: FrameType, event: str) -> list[list[str]]:
    """On a call they are the arguments, whatever their kind."""
    if event != "call":
        return _data(frame.f_locals, _LONGEST)
    own = frame.f_code.co_varnames
    return [[n, brief(each)] for n, each in frame.f_locals.items() if n in own][:_MOST_VARIABLES]


def _data(names: Mapping[Any, Any], longest: int) -> list[list[str]]:
    """Functions, classes and modules are left out."""
    kept = (
        (name, value)
        for name, value in list(names.items())
        if type(name) is str and not name.startswith(("__", "."))
        if not (callable(value) or isinstance(value, ModuleType))
        if type(value).__module__ not in ("typing", "__future__")
    )
    return [[name, brief(value, longest)] for name, value in islice(kept, _MOST_VARIABLES)]
