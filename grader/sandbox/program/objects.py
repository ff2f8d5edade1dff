"""Decides how objects, classes and exceptions pass between the judge and a host.

This is the judge's counterpart of `host/objects.py`. It trusts nothing that the host says about a
class. It records whether anything but plain values and callbacks is passed, because the tests must
then be run again in a shared host, to confirm the verdicts. `link.py` adds the requests and
messages.
"""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.games import GAMES, RandomPlayout
from grader.games.counting import Counted
from grader.host.protocol.peer import Peer
from grader.host.protocol.proxies import IMMUTABLE, remote_of
from grader.host.protocol.references import (
    NAMED_TUPLE,
    ClassDescription,
    ClassOf,
    builtin_base,
    new_exception,
    text_of,
)
from grader.host.protocol.values import loses_its_class
from grader.host.protocol.wire import Packer, WireError
from grader.sandbox.program import operators
from grader.sandbox.program.access import ROUTINES, Access
from grader.sandbox.program.known_classes import ProvidedModules, library_class
from grader.sandbox.program.raised import Raised

PLAIN_SUBCLASS = "a subclass of a plain type"
_SIMPLE_TYPES = (int, float, str, bool, bytes)
_CALLBACK_TYPES = (*ROUTINES, partial, Counted, RandomPlayout)
_FILE_BASES = (io.TextIOBase, io.BufferedIOBase, io.RawIOBase)


class JudgeSide(Peer):
    """The part of the judge's connection to a host that deals with objects and classes."""

    def __init__(self, exercise: Exercise, sources: Mapping[str, Source], access: Access) -> None:
        super().__init__()
        self.inexact = ""
        """A description of something passed that was neither a plain value nor a callback."""
        self._is_inexact_in_check = False
        self._exercise = exercise
        self._sources = sources
        self._access = access
        self._provided = ProvidedModules(exercise.common_files)
        self.provided_modules = self._provided.names
        self._operators = operators.Operators(self, access, exercise.spec.packages)
        self._games: dict[object, int] = {}
        """The number of each game that has been sent, so that it stays one object in the host."""

    def note_inexact(self, what: str) -> None:
        """Record that judge and host passed something that may not act as in plain Python.

        `what` describes it, as in "the test's Node". The first description in a check replaces
        those from earlier checks, since it is the likeliest cause if this check goes wrong.
        """
        if not self._is_inexact_in_check:
            self.inexact, self._is_inexact_in_check = what, True

    # What proxies of the student's objects call.

    def operate(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        return self._operators.operate(proxy, name, args)

    def read_special(self, target: Any, name: str) -> Any:
        return operators.read_special(self, target, name)

    def refusal(self, what: str) -> BaseException:
        return Uncrossable(
            f"{what}, which cannot cross to the student's process. "
            "Test it through plain calls and values"
        )

    # The test's objects and classes, on their way to the host.

    def refer(self, value: Any) -> tuple[str, Any]:
        """Return the tag and the body that stand for an object in a message to the host.

        The object is sent as the JSON `{tag: body}`. Raise Stopped if it is a proxy for an object
        in a host that has since been replaced.
        """
        kind = type(value)
        if remote := remote_of(value):
            if remote.peer is not self:
                raise Stopped(Cause("restarted"))
        elif kind in GAMES.values():
            # A separate packer is used, so that no change that a host makes to the game comes back.
            packed = Packer(self).pack([kind.__name__, *value.arguments])
            number = self._games.setdefault(value, len(self._games))
            return "game", {"number": number, "apart": packed}
        elif issubclass(kind, type):
            # The host may call a class that the test passes, but not the class of a passed object.
            self.register_object(value)
        return super().refer(value)

    def transfer_mode(self, kind: type) -> Literal["refer", "record"] | None:
        if kind.__module__ not in self.provided_modules and self._access.adds_to_a_value(kind):
            return "refer"
        mode = super().transfer_mode(kind)
        if mode is None and loses_its_class(kind):
            self.note_inexact(PLAIN_SUBCLASS)
        return mode

    def is_named_tuple(self, kind: type) -> bool:
        return kind.__module__ in self.provided_modules or not self._access.adds_to_a_value(kind)

    def describe_class(self, kind: type) -> ClassDescription:
        is_known = self.find_class(kind.__module__, kind.__name__) is kind
        if not (is_known or issubclass(kind, _CALLBACK_TYPES)):
            self.note_inexact(f"the test's {kind.__name__}")
        if is_known or kind in _FILE_BASES:
            return ClassDescription(kind.__name__, kind.__module__, "", ())
        if issubclass(kind, tuple) and hasattr(kind, "_fields") and self.is_named_tuple(kind):
            return ClassDescription(kind.__name__, NAMED_TUPLE, " ".join(kind._fields), ())
        if issubclass(kind, BaseException) and self._access.is_own(kind):
            self.register_object(kind)
        # A function's class is said to be built in, so that `isinstance` works on its proxy.
        module_name = "builtins" if kind in ROUTINES else "the test"
        return ClassDescription(
            kind.__name__, module_name, self._access.shown_special(kind), self._bases(kind)
        )

    def _bases(self, kind: type) -> tuple[type, ...]:
        """Return the base classes that the host's proxy for one of the test's classes gets."""
        is_error = issubclass(kind, BaseException)
        for base in kind.__mro__:
            may_be_known = is_error or base.__module__ in self.provided_modules
            if may_be_known and self.find_class(base.__module__, base.__name__) is base:
                return (base,)
        if self._access.adds_to_a_value(kind):
            return tuple(base for base in IMMUTABLE if issubclass(kind, base))
        abstract: list[type] = [base for base in _FILE_BASES if issubclass(kind, base)]
        if not self._access.is_open(kind):
            return tuple(abstract)
        abstract += (base for base in kind.__mro__ if base.__module__ == "collections.abc")
        open_bases = [base for base in kind.__bases__ if self._access.is_open(base)]
        return (*open_bases[:1], *abstract)

    def exception_parts(self, error: BaseException) -> list[Any]:
        args = tuple(arg if _is_simple(arg) else None for arg in error.args)
        return [self.register_object(error), ClassOf(type(error)), text_of(error), args, None]

    def describe(self, error: BaseException) -> dict[str, Any]:
        # The host must not be able to catch `pytest.fail` in a callback, a timeout or Ctrl+C.
        if isinstance(error, WireError) or not (isinstance(error, Exception) or Raised.of(error)):
            raise error
        return {"base": builtin_base(error)}

    # The classes and exceptions that the host names.

    def _make_proxy_class(
        self, number: int, name: str, module_name: str, special: str, bases: list[Any]
    ) -> type:
        if (module_name, name) != ("builtins", "function"):
            self.note_inexact(f"the student's {name[:80]}")
        made = super()._make_proxy_class(
            number, name, module_name, self._operators.special_for_proxy_class(special), bases
        )
        self._operators.note_proxy_class(made, special)
        return made

    def find_class(self, module_name: str, name: str) -> type | None:
        if module_name in self.provided_modules:
            self.note_inexact(f"an object of {module_name}.py")
            return self._provided.find_class(module_name, name)
        return library_class(module_name, name, self._exercise.spec.packages)

    def resolve_own_class(self, kind: type) -> type:
        """Return the class to use when a host's message refers to the test's class `kind`.

        That is `kind` itself, or `object` if the student's code may not use `kind`.
        """
        if self._access.is_open(kind):
            self.register_object(kind)
        if id(kind) in self._registered_numbers or issubclass(kind, (tuple, BaseException)):
            return kind
        return object

    def rebuild(self, description: Any, error: Any) -> BaseException:
        raised = Raised.from_wire(description, self._sources)
        if not issubclass(type(error), BaseException):  # A Java host sends only the description.
            kind: Any = library_class("builtins", raised.base, ()) or Exception
            error = new_exception(kind, (raised.text,), raised.text)
        return raised.mark(error)


def _is_simple(value: Any) -> bool:
    """Return whether an exception's argument can be sent without giving access to any object."""
    items = value if type(value) in (tuple, list) else [value]
    return all(type(item) in _SIMPLE_TYPES for item in items)
