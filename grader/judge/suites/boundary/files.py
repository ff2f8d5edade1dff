"""Lets a test and the student's code use the same files, in an exercise that is about files.

Temporary folders are made inside the host's scratch folder. A file with a bare name is copied
there for a call that is given the name, and back afterwards.
"""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import pytest

from grader.judge.suites.suite_copy import Stage
from grader.sandbox import scratch
from grader.sandbox.program.link import Link


class SharedFiles:
    def __init__(self, stage: Stage) -> None:
        exercise = stage.exercise
        self._terms, self._desk = exercise.terms, stage.folder
        self._provided = {str(path): name for name, path in exercise.files.items()}
        for folder in (stage.folder, stage.root / "exercises" / exercise.id):
            self._provided |= {str(folder / name): name for name in exercise.files}
        self._own = {path.name for path in exercise.suite_folder.iterdir()} | exercise.files.keys()
        self._home, self._has_moved = "", False
        self._names: set[str] = set()
        self._fixed = set(filter(self._is_bare, self._terms.file_names))
        """Names that the task itself sets, such as that of a report to write."""

    @contextlib.contextmanager
    def during_check(self, link: Link, home: str, item: pytest.Item) -> Iterator[None]:
        """`home` is the folder of the student's file."""
        before, self._home, self._names = tempfile.tempdir, home, set(self._fixed)
        tempfile.tempdir = link.host.folder
        temporary = Path(link.host.folder, ".tests")
        factory = item.config._tmp_path_factory  # type: ignore[attr-defined]
        if factory._basetemp != temporary or not temporary.is_dir():
            factory._given_basetemp, factory._basetemp = temporary, None
        try:
            yield
        finally:
            tempfile.tempdir = before

    def request(self, link: Link, operation: str, operands: Sequence[Any]) -> Any:
        top, home, here = link.host.folder, self._home, os.getcwd()
        folder = here if Path(here).is_relative_to(top) else home
        if folder != home or self._has_moved:
            scratch.hand_over(top)
            link.request("arrange", ("folder", folder))
        self._has_moved = folder != home
        operands = tuple(self._translated(each, home) for each in operands)
        self._names.update(filter(self._is_bare, map(_text, operands)))
        names = self._names if folder == home else ()
        if names or folder != home or any(_text(each).startswith(top) for each in operands):
            link.note_inexact("a file")
        for name in names:
            _mirror(Path(self._desk, name), Path(home, name))
        scratch.hand_over(top)
        try:
            return link.request(operation, operands)
        finally:
            for name in names:
                _mirror(Path(home, name), Path(self._desk, name))

    def _translated(self, operand: Any, home: str) -> Any:
        """The path of one of the exercise's `files` becomes that of the host's copy."""
        name = self._provided.get(_text(operand))
        return type(operand)(os.path.join(home, name)) if name else operand

    def _is_bare(self, name: str) -> bool:
        """Whether the suite itself spells it out, as a file that is not part of the exercise."""
        stem, dot, ending = name.rpartition(".")
        is_name = stem.replace("-", "_").replace(".", "_").isidentifier() and ending.isalnum()
        is_spelled = name in self._terms.suite.texts
        return bool(dot) and is_name and is_spelled and ending != "py" and name not in self._own


def _text(operand: Any) -> str:
    is_path = type(operand) is str or issubclass(type(operand), PurePath)
    return str(operand) if is_path and len(str(operand)) < 1000 else ""


def _mirror(source: Path, target: Path) -> None:
    with contextlib.suppress(OSError):
        data = None
        with contextlib.suppress(FileNotFoundError):
            if stat.S_ISREG(source.lstat().st_mode):
                data = source.read_bytes()
        if data is None or target.is_symlink():
            target.unlink()
        elif not target.exists() or target.read_bytes() != data:
            target.write_bytes(data)
