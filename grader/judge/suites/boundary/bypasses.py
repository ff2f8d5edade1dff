"""Notices a test that goes to the student's file by its path, and not by importing it.

No such file is there. A test that looks for it would find nothing wrong with any submission.
"""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from grader.causes import Uncrossable
from grader.judge.suite_api import setting
from grader.judge.suites.suite_copy import Stage
from grader.results import Check
from grader.sandbox.program.answers import Trial

_STARTING = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
_LISTING = ("os.listdir", "os.scandir")
_WAYS_THERE = """__file__ subprocess pexpect asyncio system popen listdir scandir walk glob rglob
    iterdir run_path spec_from_file_location"""
_READERS_OF_TRACEBACKS = ("tokenize", "linecache")


class Bypasses:
    def __init__(self, stage: Stage) -> None:
        exercise, suite = stage.exercise, stage.exercise.terms.suite
        self.is_watching = True
        self._files, self._module = exercise.spec.file, exercise.modules[0]
        self._file, modules = " or ".join(self._files), f"({'|'.join(exercise.modules)})"
        self._folder = str(stage.folder)
        self._course = str(stage.root), str(exercise.root)
        self._naming = re.compile(rf"(?<![\w-]){modules}(\.py)?(?![\w/\\-])")
        self._names_file = any(
            re.search(rf"(^|[/ ]){modules}\.py( <|$)", text) for text in suite.texts
        )
        self._has_gone_around = False
        # A hook slows down every `id()`, so it is only for a suite that has a way to the file.
        is_longer = any(re.search(rf"\.{modules}$", name) for name in suite.modules)
        if self._names_file or is_longer or not suite.names.isdisjoint(_WAYS_THERE.split()):
            sys.addaudithook(self._notice)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self.is_watching, self._has_gone_around = True, False
        try:
            yield
        finally:
            self.is_watching = False

    def review(self, check: Check, trial: Trial) -> None:
        """Raises Uncrossable if a check with points has looked everywhere but at the module."""
        is_suspect = self._names_file or self._has_gone_around
        if is_suspect and check.max_score and not (trial.is_used or trial.cause):
            raise self._refusal("never calls the student's code, and may be after its file")

    def _notice(self, event: str, args: tuple[Any, ...]) -> None:
        if not self.is_watching:
            return
        if event == "open" and self._is_the_file(args[0]):
            asker = sys._getframe(1).f_globals.get("__name__")
            if not (
                setting.is_reading or (asker in _READERS_OF_TRACEBACKS and os.path.exists(args[0]))
            ):
                raise self._refusal(f"opens {self._file}")
        elif event in _STARTING:
            self._has_gone_around = True
            if self._naming.search(repr(args[1] if len(args) > 1 else args[0]).replace("\\n", " ")):
                raise self._refusal(f"starts a process on {self._file}")
        elif event in _LISTING and _absolute(args[0] or os.curdir) == self._folder:
            self._has_gone_around |= "importlib" not in sys._getframe(1).f_code.co_filename

    def _is_the_file(self, path: Any) -> bool:
        path = _absolute(path)
        return (
            os.path.basename(path) in self._files
            and path.startswith(self._course)
            and (not os.path.exists(path) or path == str(setting.reference))
        )

    def _refusal(self, what: str) -> Uncrossable:
        return Uncrossable(
            f"{what}, which is in another process, so that cannot cross. Import {self._module}, "
            f'use runpy.run_module("{self._module}", run_name="__main__"), or use `rules`'
        )


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else ""
