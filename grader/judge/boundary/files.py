"""Lets a test and the student's code use the same files, in an exercise that is about files.

Temporary folders are made inside the host's scratch folder. A file with a bare name is copied
there for a call that is given the name, and back afterwards.
"""

import contextlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from grader.course.exercise import Exercise
from grader.program.link import Link
from grader.sandbox import scratch


class SharedFiles:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._provided = {str(path): name for name, path in exercise.files.items()}
        self._provided |= {str(exercise.private / name): name for name in exercise.files}
        self._own = {path.name for path in exercise.private.iterdir()} | exercise.files.keys()
        self._desk, self._has_moved = "", False
        self._names: set[str] = set()
        quoted = re.findall(r"[\"']([\w.-]+)[\"']", exercise.terms.reference)
        self._fixed = set(filter(self._is_bare, quoted))
        """Names that the task itself sets, such as that of a report to write."""

    @contextlib.contextmanager
    def at_desk(self) -> Iterator[str]:
        """A current folder for the tests, with the suite's data. No host can reach it."""
        self._desk = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
        try:
            skipped = shutil.ignore_patterns("*.py", ".*", "__pycache__", "right", "wrong")
            shutil.copytree(self._exercise.private, self._desk, ignore=skipped, dirs_exist_ok=True)
            os.chmod(self._desk, stat.S_IRWXU)
            for name, path in self._exercise.files.items():
                if not name.endswith(".py"):
                    Path(self._desk, name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, Path(self._desk, name))
            yield self._desk
        finally:
            scratch.remove(self._desk)

    @contextlib.contextmanager
    def during_check(self, link: Link) -> Iterator[str]:
        """Gives the folder for temporary files."""
        before, self._names = tempfile.tempdir, set(self._fixed)
        tempfile.tempdir = link.host.folder
        try:
            yield os.path.join(link.host.folder, ".tests")
        finally:
            tempfile.tempdir = before

    def request(self, link: Link, operation: str, operands: tuple[Any, ...]) -> Any:
        home, here = link.host.folder, os.getcwd()
        folder = here if Path(here).is_relative_to(home) else home
        if folder != home or self._has_moved:
            scratch.hand_over(home)
            link.request("arrange", ("folder", folder))
        self._has_moved = folder != home
        operands = tuple(self._translated(each, home) for each in operands)
        self._names.update(filter(self._is_bare, map(_text, operands)))
        names = self._names if folder == home else ()
        for name in names:
            _mirror(Path(self._desk, name), Path(home, name))
        scratch.hand_over(home)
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
        suite = self._exercise.terms.suite
        is_spelled = f'"{name}"' in suite or f"'{name}'" in suite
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
