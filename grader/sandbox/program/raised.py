"""Validates a host's description of an exception, so that a report can show it safely."""

import errno
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.course.languages import language_of
from grader.course.languages.source import Source
from grader.host.protocol.references import builtin_exception
from grader.host.protocol.wire import WireError
from grader.host.tracebacks import MAX_FRAMES, MAX_TEXT_LENGTH
from grader.results import Frame

_ATTRIBUTE = "__raised_by_submission__"
_MAX_CLASS_NAME = 60
_MAX_FUNCTION_NAME = 80


@dataclass(frozen=True)
class Raised:
    """An exception that the student's code raised, as validated data."""

    type: str
    """The class name. It is safe to show, as it is built in or appears in the student's source."""
    base: str
    """The name of the nearest built-in base class."""
    text: str
    """The exception's message, which the submission wrote. It may quote a hidden input."""
    frames: tuple[Frame, ...]
    below_zero: bool = False
    """Whether this is an endless recursion that had counted down far past 0."""
    is_refusal: bool = False
    """Whether this is a permission error, which the sandbox raises for a forbidden action."""

    @classmethod
    def from_wire(cls, data: Any, sources: Mapping[str, Source]) -> "Raised":
        """Validate a host's description of an exception and return it, or raise WireError."""
        match data:
            case {"type": str(name), "base": str(base), "text": str(text), "frames": list(rows)}:
                base = builtin_exception(base).__name__
                frames = tuple(_frame(row, sources) for row in rows[-MAX_FRAMES:])
                # A program could create a class whose name is a hidden input, to leak it.
                name = name if _is_known(name, base, sources) else base
                is_refusal = data.get("errno") in (errno.EPERM, errno.EACCES)
                below_zero = data.get("below_zero") is True
                return cls(name, base, text[:MAX_TEXT_LENGTH], frames, below_zero, is_refusal)
        raise WireError("not an exception")

    @classmethod
    def of(cls, error: BaseException) -> "Raised | None":
        """Return the `Raised` attached to an exception, or None if it is not the student's."""
        # Not `getattr`: on an exception of the student's own class, that would ask the host.
        raised: Raised | None = object.__getattribute__(error, "__dict__").get(_ATTRIBUTE)
        return raised

    @property
    def summary(self) -> str:
        return f"{self.type}: {self.text}" if self.text else self.type

    def mark(self, error: BaseException) -> BaseException:
        """Attach this `Raised` to an exception from the student's code. Return the exception."""
        object.__setattr__(error, _ATTRIBUTE, self)
        return error


def _is_known(name: str, base: str, sources: Mapping[str, Source]) -> bool:
    """Return whether an exception's class name is built in or defined in the student's source."""
    if name == base or any(name in language_of(s).exception_names for s in sources.values()):
        return True
    if not name.isidentifier() or len(name) > _MAX_CLASS_NAME:
        return False
    definition = re.compile(rf"\bclass\s+{name}\b")
    return any(definition.search(source.text) for source in sources.values())


def _frame(row: Any, sources: Mapping[str, Source]) -> Frame:
    match row:
        case [str(file), int(line), str(function), int(repeats)] if file in sources:
            source = sources[file]
            return source.frame(
                min(max(line, 1), len(source.lines)), function[:_MAX_FUNCTION_NAME], repeats
            )
    raise WireError("not a line of the submission")
