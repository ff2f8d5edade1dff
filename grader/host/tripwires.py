"""Tells the judge when the student's code uses what the test has patched, or changes what it reads.

A patch cannot cross. But it matters only to a program that meets it, so the host puts a
tripwire in its place, and there is no score only if that is touched.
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
_OPENING = ("open", "sqlite3.connect")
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
    def __init__(self, trip: Callable[[str], None]) -> None:
        self.files: Collection[str] = ()
        """The paths of the student's modules."""
        self.observed: Collection[str] = ()
        """What the suite reads of its own process, where it would miss a change made here."""
        self._trip = trip
        self._replaced: list[tuple[Any, str, Any]] = []

    def lay(self, places: Iterable[tuple[str, str, str]]) -> None:
        """Each place is a module, a class in it or "", and a name. Earlier ones are lifted."""
        while self._replaced:
            _put(*self._replaced.pop())
        for module, kind, name in places:
            with suppress(ImportError, AttributeError, TypeError):  # Then nothing can use it.
                owner = getattr(import_module(module), kind) if kind else import_module(module)
                original = (owner if type(owner) is dict else vars(owner)).get(name, _ABSENT)
                label = ".".join(filter(None, (module, kind, name)))
                _put(owner, name, self._tripwire(label, original))
                self._replaced.append((owner, name, original))
                if module == "warnings":
                    warnings.simplefilter("always")

    def lay_on_files(self, paths: Collection[str]) -> None:
        """These were handed in, and are past the limit on what a host gets."""
        modules = {os.path.basename(path)[:-3] for path in paths if path.endswith(".py")}

        def notice(event: str, args: tuple[Any, ...]) -> None:
            is_import = event == "import" and args[0].rpartition(".")[2] in modules
            if is_import or _opened(event, args) in paths:
                self._trip("files")

        sys.addaudithook(notice)

    def watch(self, action: Callable[[], Any]) -> Any:
        """Gives the action's value, unless it changes any of `observed`."""
        before = {name: _PROCESS_STATE[name]() for name in self.observed}
        try:
            return action()
        finally:
            for name, state in before.items():
                if _PROCESS_STATE[name]() != state:
                    self._trip(f"process: {name}")

    def _tripwire(self, label: str, original: Any) -> Any:
        def use(name: str) -> Callable[..., Any]:
            def method(_: Any, /, *args: Any, **kwargs: Any) -> Any:
                if self._is_students_doing():
                    self._trip(label)
                if name in _DELEGATES:
                    return _DELEGATES[name](original, *args, **kwargs)
                return getattr(original, name)(*args, **kwargs)

            return method

        return type("Tripwire", (), {name: use(name) for name in _USES})()

    def _is_students_doing(self) -> bool:
        """The host's own code uses the libraries too, and gets what was there."""
        frame = sys._getframe(2)
        while frame.f_code.co_filename not in self.files:
            home = frame.f_globals.get("__name__") or ""
            if home.startswith("grader.host.") and ".pytest_support." not in home:
                return False
            if frame.f_back is None:
                break
            frame = frame.f_back
        return True


def note_opened(
    names: Iterable[str], tell: Callable[[list[Any]], None], by: Collection[str] = ()
) -> None:
    """Tell of each of these files when it is first opened, by code in the files `by` if given."""
    paths = {os.path.abspath(name): name for name in names}

    def notice(event: str, args: tuple[Any, ...]) -> None:
        if event in _OPENING and (path := _opened(event, args)) in paths and is_by_them():
            is_replaced = event == "open" and bool(args[2] & os.O_TRUNC)
            tell(["opened", paths.pop(path), is_replaced])

    def is_by_them() -> bool:
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_filename not in by:
            frame = frame.f_back
        return bool(frame or not by)

    sys.addaudithook(notice)


def _opened(event: str, args: tuple[Any, ...]) -> str:
    is_opening = event in _OPENING and isinstance(args[0], (str, os.PathLike))
    return os.path.abspath(args[0]) if is_opening else ""


def _put(owner: Any, name: str, value: Any) -> None:
    if type(owner) is dict:
        owner.pop(name, None) if value is _ABSENT else owner.update({name: value})
    else:
        delattr(owner, name) if value is _ABSENT else setattr(owner, name, value)
