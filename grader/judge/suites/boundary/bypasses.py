"""Detects a test that reaches for the student's file by its path, instead of importing it.

The student's file is not in the folder where the tests run. So such a test would give every
submission the same result.
"""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from grader.causes import Uncrossable
from grader.judge.suite_api import setting
from grader.judge.suites.suite_copy import SuiteCopy
from grader.results import Check
from grader.sandbox.program.answers import Trial

_PROCESS_EVENTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
_LISTING_EVENTS = ("os.listdir", "os.scandir")
_NAMES_THAT_REACH_FILES = {
    "__file__", "subprocess", "pexpect", "asyncio", "system", "popen", "listdir", "scandir", "walk",
    "glob", "rglob", "iterdir", "run_path", "spec_from_file_location",
}  # fmt: skip
_TRACEBACK_READERS = ("tokenize", "linecache")


class BypassDetector:
    """Detects a test that tries to reach the student's file by its path, instead of importing it.

    It watches the files that tests open and the processes that they start, with an audit hook.
    """

    def __init__(self, suite_copy: SuiteCopy) -> None:
        exercise = suite_copy.exercise
        suite = exercise.facts.suite
        self.is_watching = True
        self._files = exercise.spec.file
        self._file_names = " or ".join(self._files)
        self._module = exercise.modules[0]
        modules = f"({'|'.join(exercise.modules)})"
        self._folder = str(suite_copy.folder)
        self._course = str(suite_copy.root), str(exercise.root)
        self._module_pattern = re.compile(rf"(?<![\w-]){modules}(\.py)?(?![\w/\\-])")
        self._mentions_file = any(
            re.search(rf"(^|[/ ]){modules}\.py( <|$)", text) for text in suite.texts
        )
        self._may_have_bypassed = False
        imports_by_package = any(re.search(rf"\.{modules}$", name) for name in suite.modules)
        reaches_files = not suite.names.isdisjoint(_NAMES_THAT_REACH_FILES)
        # An audit hook slows down every `id()`, so add it only if the suite could reach the file.
        if self._mentions_file or imports_by_package or reaches_files:
            sys.addaudithook(self._on_audit_event)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self.is_watching = True
        self._may_have_bypassed = False
        try:
            yield
        finally:
            self.is_watching = False

    def review(self, check: Check, trial: Trial) -> None:
        """Raise Uncrossable if a finished test seems to have looked for the student's file.

        That is a test which has points, never used the student's module, and either started a
        process, listed its folder, or belongs to a suite that mentions the file's name.
        """
        is_suspect = self._mentions_file or self._may_have_bypassed
        if is_suspect and check.max_score and not (trial.is_used or trial.cause):
            raise self._refusal("never calls the student's code, and may be looking for its file")

    def _on_audit_event(self, event: str, args: tuple[Any, ...]) -> None:
        if not self.is_watching:
            return
        if event == "open" and self._is_students_file(args[0]):
            caller = sys._getframe(1).f_globals.get("__name__")
            is_for_traceback = caller in _TRACEBACK_READERS and os.path.exists(args[0])
            if not (setting.is_reading or is_for_traceback):
                raise self._refusal(f"opens {self._file_names}")
        elif event in _PROCESS_EVENTS:
            self._may_have_bypassed = True
            command = args[1] if len(args) > 1 else args[0]
            if self._module_pattern.search(repr(command).replace("\\n", " ")):
                raise self._refusal(f"starts a process on {self._file_names}")
        elif event in _LISTING_EVENTS and _absolute(args[0] or os.curdir) == self._folder:
            self._may_have_bypassed |= "importlib" not in sys._getframe(1).f_code.co_filename

    def _is_students_file(self, path: Any) -> bool:
        """Return whether a path is where a test would expect the student's file to be."""
        path = _absolute(path)
        return (
            os.path.basename(path) in self._files
            and path.startswith(self._course)
            and (not os.path.exists(path) or path == str(setting.reference))
        )

    def _refusal(self, what: str) -> Uncrossable:
        return Uncrossable(
            f"{what}, but the tests cannot reach that file: it is in another process. "
            f'Import {self._module}, use runpy.run_module("{self._module}", run_name="__main__"), '
            "or use `rules`"
        )


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else ""
