"""What a test sets up around a call: input, arguments, a seed, the environment, patches.

A patch of a library is noticed. The rest is passed on to the host.
"""

import builtins
import contextlib
import os
import random
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from grader.course.exercise import Exercise
from grader.judge.boundary import Unfit
from grader.judge.boundary.files import SharedFiles
from grader.judge.boundary.standin import CONSOLE, StandInModule
from grader.program.link import Link

_ORIGINAL = {name: getattr(builtins, name) for name in CONSOLE}
_ARRANGING = re.compile(
    r"stdin|input|print|\.seed\b|import.*\bseed\b|argv|recursionlimit|environ|setenv"
)
_MAY_PATCH = re.compile(r"patch|setattr|\w\.\w+ = ")
_OWN_BUSINESS = {
    "stdin",
    "stdout",
    "stderr",
    "seed",
    "tempdir",
    "path",
    "environ",
    "argv",
    *CONSOLE,
}


class Usual:
    """The grader's own settings, noted before a suite is imported and can change them."""

    def __init__(self) -> None:
        self.argv, self.depth = list(sys.argv), sys.getrecursionlimit()


class Surroundings:
    def __init__(self, exercise: Exercise, module: StandInModule, usual: Usual) -> None:
        self._terms, self._usual = exercise.terms, usual
        self._space = vars(module)
        self._watched = _library_names(exercise) if _MAY_PATCH.search(self._terms.suite) else []
        self._reads_environment = bool({"environ", "setenv"} & self._terms.words)
        self.files = SharedFiles(exercise) if self._terms.uses_files else None
        self._may_arrange = bool(
            self.files or self._watched or _ARRANGING.search(self._terms.suite)
        )
        self.patched: dict[str, None] = {}
        """The libraries' names that were patched during a call in this check."""
        self._link: Link | None = None
        self._told: dict[str, Any] = {}
        self._streams: dict[str, Any] = {}
        self._environment: dict[str, str] = {}
        self._is_captured = False

    def begin(self, link: Link, is_captured: bool) -> None:
        if link is not self._link:
            self._link, self._told = link, {}
        link.around = self._around if self._may_arrange else None
        self.patched, self._is_captured = {}, is_captured
        self._streams = {"out": sys.stdout, "err": sys.stderr, "in": sys.stdin}
        self._environment = dict(os.environ) if self._reads_environment else {}
        _seeded.clear()

    def end(self) -> None:
        self._streams = {}
        if self._link:
            self._link.around = None

    def echo(self, stream: str, text: str) -> None:
        """Repeat what the student's code printed, if the test is listening."""
        file = sys.stdout if stream == "out" else sys.stderr
        if self._streams and (self._is_captured or self._is_replaced(stream, file)):
            file.write(text)

    def _is_replaced(self, stream: str, file: Any) -> bool:
        return file is not self._streams[stream] and type(file).__module__ != "_pytest.capture"

    def _around(self, link: Link, operation: str, operands: tuple[Any, ...]) -> Any:
        self._tell(link, "stdin", sys.stdin if self._is_replaced("in", sys.stdin) else None)
        for name, original in _ORIGINAL.items():
            function = self._space.get(name, vars(builtins)[name])
            self._tell(link, name, None if function is original else function)
        own = self._usual.argv  # These would tell the marking seed.
        if "argv" in self._terms.words and sys.argv != self._told.get("argv", own):
            argv = self._told["argv"] = list(sys.argv)
            told = ["", *argv[len(own) :]] if argv[: len(own)] == own else list(argv)
            link.request("arrange", ("argv", told))
        if (depth := sys.getrecursionlimit()) != self._told.get("depth", self._usual.depth):
            self._tell(link, "depth", depth)
        if _seeded and (state := _seeded.pop()) == random.getstate():
            link.request("arrange", ("random", state))
        if self._reads_environment:
            new = dict(os.environ.items() - self._environment.items())
            new.pop("PYTEST_CURRENT_TEST", None)
            if new != self._told.get("environment", {}):
                self._tell(link, "environment", new)
        for space, name, original in self._watched:
            if space.get(name) is not original:
                self.patched[f"{space['__name__']}.{name}"] = None
        if self.files:
            return self.files.request(link, operation, operands)
        return link.request(operation, operands)

    def _tell(self, link: Link, what: str, value: Any) -> None:
        if value is not self._told.get(what):
            self._told[what] = value
            link.request("arrange", (what, value))


def unseen_patch(name: str) -> Unfit:
    return Unfit(
        f"patches {name} around a call. The student's code runs in another process, so that "
        "cannot cross. Pass the value or function as an argument, or use `files` or `rules`"
    )


def _library_names(exercise: Exercise) -> list[tuple[dict[str, Any], str, Any]]:
    """What the suite might patch: each name in it that a library which it names has."""
    terms = exercise.terms
    modules = {"builtins", *re.findall(r"[\"']([\w.]+)\.\w+[\"']", terms.suite), *terms.words}
    watched = []
    for name in sorted(modules - {exercise.module}):
        top = name.partition(".")[0]
        is_library = top in sys.stdlib_module_names or top in exercise.spec.packages
        if is_library and name not in sys.modules and f"{name}." in terms.suite:
            with contextlib.suppress(ImportError):
                import_module(name)
        if is_library and name in sys.modules and top != "unittest":
            space = vars(sys.modules[name])
            names = (terms.words & space.keys()) - _OWN_BUSINESS
            watched += [(space, each, space[each]) for each in sorted(names) if each[0] != "_"]
    return watched


_seeded: list[Any] = []
"""The state right after a test's `random.seed`. Unless it then draws, that is for the student."""


@contextlib.contextmanager
def noticing_seeds() -> Iterator[None]:
    original = random.seed

    def seed(*args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        _seeded[:] = [random.getstate()]

    random.seed = seed
    try:
        yield
    finally:
        random.seed = original
