"""Detects when the student's code depends on something that exists only in the test's process.

A test's patch, such as a mock, cannot be applied in the host. But that matters only if the program
uses the patched name. So the host puts a *tripwire* in its place: an object that tells the judge
when the student's code touches it. Only then is there no score. Files that were left out, and
changes to the state of the process, are detected in a similar way.
"""

import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

from grader.host.protocol.proxies import SPECIAL

_USES = {*SPECIAL, "__getattribute__", "__get__", "__instancecheck__", "__subclasscheck__"}
_ABSENT = object()
_OPEN_EVENTS = ("open", "sqlite3.connect")
_DELEGATES: dict[str, Callable[..., Any]] = {
    "__call__": lambda original, /, *args, **kwargs: original(*args, **kwargs),
    "__getattribute__": getattr,
    "__instancecheck__": lambda original, value: isinstance(value, original),
}
_PROCESS_STATE: dict[str, Callable[[], object]] = {
    "environment": lambda: dict(os.environ),
    "current folder": os.getcwd,
    "files": os.listdir,
    "recursion limit": sys.getrecursionlimit,
    "threads": lambda: import_module("threading").active_count(),
}


class Tripwires:
    """Reports when the student's code uses a name that the test has patched, or a missing file."""

    def __init__(self, trip: Callable[[str], None]) -> None:
        """Make a detector that calls `trip` with a label for what the student's code used."""
        self.files: Collection[str] = ()
        """The paths of the student's modules."""
        self.observed: Collection[str] = ()
        """The kinds of process state that the suite reads, such as "environment".

        The suite reads them in its own process, so it would miss a change that is made in the host.
        """
        self._trip = trip
        self._replaced: list[tuple[Any, str, Any]] = []

    def install(self, places: Iterable[tuple[str, str, str]]) -> None:
        """Replace each of these names with an object that reports any use by the student's code.

        Each place is a module, a class in it or "", and a name. Earlier replacements are undone
        first.
        """
        while self._replaced:
            _set_or_delete(*self._replaced.pop())
        for module, kind, name in places:
            with suppress(ImportError, AttributeError, TypeError):  # Then nothing can use it.
                owner = getattr(import_module(module), kind) if kind else import_module(module)
                original = (owner if type(owner) is dict else vars(owner)).get(name, _ABSENT)
                label = ".".join(filter(None, (module, kind, name)))
                _set_or_delete(owner, name, self._make_tripwire(label, original))
                self._replaced.append((owner, name, original))
                if module == "warnings":
                    warnings.simplefilter("always")

    def watch_missing_files(self, paths: Collection[str]) -> None:
        """Report any attempt to open or import one of these files.

        They were handed in, but the host did not get them because the submission was over its size
        limits.
        """
        modules = {os.path.basename(path)[:-3] for path in paths if path.endswith(".py")}

        def audit(event: str, args: tuple[Any, ...]) -> None:
            is_import = event == "import" and args[0].rpartition(".")[2] in modules
            if is_import or _opened_path(event, args) in paths:
                self._trip("files")

        sys.addaudithook(audit)

    def watch(self, action: Callable[[], Any]) -> Any:
        """Call `action` and return its result, but report any change to `observed` state."""
        before = {name: _PROCESS_STATE[name]() for name in self.observed}
        try:
            return action()
        finally:
            for name, state in before.items():
                if _PROCESS_STATE[name]() != state:
                    self._trip(f"process: {name}")

    def _make_tripwire(self, label: str, original: Any) -> Any:
        """Return an object that reports any use by the student, and else acts as `original`."""

        def make_method(name: str) -> Callable[..., Any]:
            def method(_: Any, /, *args: Any, **kwargs: Any) -> Any:
                if self._is_used_by_student():
                    self._trip(label)
                if name in _DELEGATES:
                    return _DELEGATES[name](original, *args, **kwargs)
                return getattr(original, name)(*args, **kwargs)

            return method

        return type("Tripwire", (), {name: make_method(name) for name in _USES})()

    def _is_used_by_student(self) -> bool:
        """Return whether the current use of a replaced name comes from the student's code.

        The host's own code uses the same libraries, and must get the original behaviour.
        """
        frame = sys._getframe(2)
        while frame.f_code.co_filename not in self.files:
            module_name = frame.f_globals.get("__name__") or ""
            if module_name.startswith("grader.host.") and ".pytest_support." not in module_name:
                return False
            if frame.f_back is None:
                break
            frame = frame.f_back
        return True


def report_opened_files(
    names: Iterable[str], send: Callable[[list[Any]], None], by: Collection[str] = ()
) -> None:
    """Send the judge an "opened" message when each of the named files is first opened.

    If `by` is given, only code that is called from those source files counts.
    """
    paths = {os.path.abspath(name): name for name in names}

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if (
            event in _OPEN_EVENTS
            and (path := _opened_path(event, args)) in paths
            and is_wanted_caller()
        ):
            is_replaced = event == "open" and bool(args[2] & os.O_TRUNC)
            send(["opened", paths.pop(path), is_replaced])

    def is_wanted_caller() -> bool:
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_filename not in by:
            frame = frame.f_back
        return bool(frame or not by)

    sys.addaudithook(audit)


def _opened_path(event: str, args: tuple[Any, ...]) -> str:
    """Return the absolute path that an audit event opens, or "" if it opens none."""
    is_opening = event in _OPEN_EVENTS and isinstance(args[0], (str, os.PathLike))
    return os.path.abspath(args[0]) if is_opening else ""


def _set_or_delete(owner: Any, name: str, value: Any) -> None:
    if type(owner) is dict:
        if value is _ABSENT:
            owner.pop(name, None)
        else:
            owner[name] = value
    elif value is _ABSENT:
        delattr(owner, name)
    else:
        setattr(owner, name, value)
