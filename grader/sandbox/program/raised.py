"""What a host says of an exception, checked so that a report can show it."""

import errno
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.course.languages.source import Source
from grader.host.protocol.handles import builtin_exception
from grader.host.protocol.wire import WireError
from grader.host.tracebacks import MAX_FRAMES
from grader.results import Frame

_ATTRIBUTE = "__raised_by_submission__"


@dataclass(frozen=True)
class Raised:
    type: str
    """A built-in name, or one that stands in the student's source. Safe to show."""
    base: str
    text: str
    """The submission's own words. They may quote a hidden input."""
    frames: tuple[Frame, ...]
    below_zero: bool = False
    """Whether a runaway recursion was counting down past 0."""
    is_refusal: bool = False
    """Whether it is the sandbox's answer to a call that is not allowed."""

    @classmethod
    def from_wire(cls, data: Any, sources: Mapping[str, Source]) -> "Raised":
        match data:
            case {"type": str(name), "base": str(base), "text": str(text), "frames": list(rows)}:
                base = builtin_exception(base).__name__
                frames = tuple(_frame(row, sources) for row in rows[-MAX_FRAMES:])
                # A class can be made on the spot, with a hidden input for a name.
                name = name if _is_known(name, base, sources) else base
                is_refusal = data.get("errno") in (errno.EPERM, errno.EACCES)
                below_zero = data.get("below_zero") is True
                return cls(name, base, text[:1000], frames, below_zero, is_refusal)
        raise WireError("not an exception")

    @classmethod
    def of(cls, error: BaseException) -> "Raised | None":
        """What the submission raised, if that is where `error` came from."""
        # Not `getattr`: on an exception of the student's own class, that would ask the host.
        raised: Raised | None = object.__getattribute__(error, "__dict__").get(_ATTRIBUTE)
        return raised

    @property
    def summary(self) -> str:
        return f"{self.type}: {self.text}" if self.text else self.type

    def mark(self, error: BaseException) -> BaseException:
        object.__setattr__(error, _ATTRIBUTE, self)
        return error


def _is_known(name: str, base: str, sources: Mapping[str, Source]) -> bool:
    if name == base or any(name in s.language.exception_names for s in sources.values()):
        return True
    if not name.isidentifier() or len(name) > 60:
        return False
    definition = re.compile(rf"\bclass\s+{name}\b")
    return any(definition.search(source.text) for source in sources.values())


def _frame(row: Any, sources: Mapping[str, Source]) -> Frame:
    match row:
        case [str(file), int(line), str(function), int(repeats)] if file in sources:
            source = sources[file]
            return source.frame(min(max(line, 1), len(source.lines)), function[:80], repeats)
    raise WireError("not a line of the submission")
