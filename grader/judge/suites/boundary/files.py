"""Lets a test and the student's code use the same files, in an exercise that is about files.

A test's temporary folders are created inside the host's scratch folder, where both processes can
reach them. If a test passes a plain file name such as "data.txt", that file is copied to the
student's folder before the call, and copied back afterwards.
"""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import pytest

from grader.judge.suites.suite_copy import SuiteCopy
from grader.sandbox import scratch
from grader.sandbox.program.link import Link

_MAX_PATH_LENGTH = 1000


class SharedFiles:
    """Copies data files between a test's folder and the student's, before and after each call.

    So the test and the student's code see the same files, although they run in two processes.
    """

    def __init__(self, suite_copy: SuiteCopy) -> None:
        exercise = suite_copy.exercise
        self._facts = exercise.facts
        self._tests_folder = suite_copy.folder
        self._provided = {str(path): name for name, path in exercise.files.items()}
        for folder in (suite_copy.folder, suite_copy.root / "exercises" / exercise.id):
            self._provided |= {str(folder / name): name for name in exercise.files}
        self._exercise_files = {path.name for path in exercise.suite_folder.iterdir()}
        self._exercise_files.update(exercise.files)
        self._student_folder = ""
        self._has_moved = False
        """Whether the host has followed the test into another current folder."""
        self._names: set[str] = set()
        """The names of the files that are copied back and forth during the current test."""
        self._fixed = set(filter(self._is_shared_name, self._facts.file_names))
        """The file names that the task itself sets, such as the name of a report to write."""

    @contextlib.contextmanager
    def during_check(self, link: Link, student_folder: str, item: pytest.Item) -> Iterator[None]:
        """Inside this `with` block, put a test's temporary files where the host can reach them."""
        before = tempfile.tempdir
        self._student_folder = student_folder
        self._names = set(self._fixed)
        tempfile.tempdir = link.host.folder
        temporary = Path(link.host.folder, ".tests")
        factory = item.config._tmp_path_factory  # type: ignore[attr-defined]
        if factory._basetemp != temporary or not temporary.is_dir():
            factory._given_basetemp = temporary
            factory._basetemp = None
        try:
            yield
        finally:
            tempfile.tempdir = before

    def request(self, link: Link, operation: str, operands: Sequence[Any]) -> Any:
        """Send a request, such as a call of the student's code, to the host, and return its answer.

        The data files that the test names are copied to the student's folder before the request,
        and copied back after it.
        """
        scratch_folder = link.host.folder
        student_folder = self._student_folder
        here = os.getcwd()
        folder = here if Path(here).is_relative_to(scratch_folder) else student_folder
        if folder != student_folder or self._has_moved:
            scratch.give_to_host_user(scratch_folder)
            link.request("arrange", ("folder", folder))
        self._has_moved = folder != student_folder
        operands = tuple(self._path_in_host(each, student_folder) for each in operands)
        self._names.update(filter(self._is_shared_name, map(_as_path_text, operands)))
        names = self._names if folder == student_folder else ()
        has_path = any(_as_path_text(each).startswith(scratch_folder) for each in operands)
        if names or self._has_moved or has_path:
            link.note_inexact("a file")
        for name in names:
            _copy_or_delete(Path(self._tests_folder, name), Path(student_folder, name))
        scratch.give_to_host_user(scratch_folder)
        try:
            return link.request(operation, operands)
        finally:
            for name in names:
                _copy_or_delete(Path(student_folder, name), Path(self._tests_folder, name))

    def _path_in_host(self, operand: Any, student_folder: str) -> Any:
        """If a call's argument is the path of a provided file, return the path of the host's copy.

        The provided files are those listed under `files` in exercise.yaml. Any other argument is
        returned unchanged.
        """
        name = self._provided.get(_as_path_text(operand))
        return type(operand)(os.path.join(student_folder, name)) if name else operand

    def _is_shared_name(self, name: str) -> bool:
        """Return whether a text names a data file that must be copied between test and host.

        The name must appear in the suite's source, and must not be one of the exercise's own files.
        """
        stem, dot, ending = name.rpartition(".")
        is_name = stem.replace("-", "_").replace(".", "_").isidentifier() and ending.isalnum()
        is_in_suite = name in self._facts.suite.texts
        is_data = bool(dot) and ending != "py" and name not in self._exercise_files
        return is_name and is_in_suite and is_data


def _as_path_text(operand: Any) -> str:
    """Return an argument as text if it could be a path, or else ""."""
    is_path = type(operand) is str or issubclass(type(operand), PurePath)
    return str(operand) if is_path and len(str(operand)) < _MAX_PATH_LENGTH else ""


def _copy_or_delete(source: Path, target: Path) -> None:
    """Make `target` a copy of `source`, or delete it if `source` is not a regular file.

    A `target` that is a symbolic link is deleted, and never followed.
    """
    with contextlib.suppress(OSError):
        data = None
        with contextlib.suppress(FileNotFoundError):
            if stat.S_ISREG(source.lstat().st_mode):
                data = source.read_bytes()
        if data is None or target.is_symlink():
            target.unlink()
        elif not target.exists() or target.read_bytes() != data:
            target.write_bytes(data)
