"""Detects when the student's code depends on something that exists only in the test's process.

A test's mock cannot be applied in the host. But that matters only if the program uses the mocked
name. So the host puts a *tripwire* in its place: an object that tells the judge when the student's
code touches it. Only then does the submission get no score.

Two other things are reported in a similar way: the use of a file that was left out of a submission
for its size, and a change to state that the suite reads in its own process, such as the environment
variables.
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
    """Reports when the student's code uses something that a host cannot provide.

    That is a name which the test has mocked in its own process, or a file that was left out because
    the submission was over its size limits.
    """

    def __init__(self, trip: Callable[[str], None]) -> None:
        """Make a detector that calls `trip` when the student's code uses what a host lacks.

        `trip` gets a label for it, such as the dotted name of something that the test has mocked.
        """
        self.files: Collection[str] = ()
        """The paths of the student's modules."""
        self.observed: Collection[str] = ()
        """The kinds of process state that the suite reads, such as "environment".

        The suite reads them in its own process, so it would miss a change that is made in the host.
        """
        self._trip = trip
        self._replaced: list[tuple[Any, str, Any]] = []

    def install(self, places: Iterable[tuple[str, str, str]]) -> None:
        """Replace each name that a test has mocked with an object that reports its use.

        Only a use by the student's code is reported. Each of `places` is a module, a class in it or
        "", and a name. Earlier replacements are undone first.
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
        """Call `action` and return its result, but tell the judge if it changes process state.

        Only the kinds of state in `self.observed` count, such as the environment variables. The
        suite reads those in its own process, so it would miss a change in the host.
        """
        before = {name: _PROCESS_STATE[name]() for name in self.observed}
        try:
            return action()
        finally:
            for name, state in before.items():
                if _PROCESS_STATE[name]() != state:
                    self._trip(f"process: {name}")

    def _make_tripwire(self, label: str, original: Any) -> Any:
        """Return an object that acts as `original`, but reports any use by the student's code."""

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
        """Return whether it is the student's code that is using a name which a test has mocked.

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
