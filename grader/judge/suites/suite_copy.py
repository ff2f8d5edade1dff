"""The copy of a suite that is really run. It holds no reference, so no test can run that."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from grader.course.exercise import Exercise
from grader.course.suite_files import digests_of
from grader.errors import unreadable
from grader.sandbox import scratch
from grader.sandbox.base import no_room

_MOST_COPIED = 8 * 2**20
"""A larger file is linked."""


class Stage:
    def __init__(self, exercise: Exercise, judges_folder: Path, files: Mapping[str, Path]) -> None:
        """`files` are by their paths from the course's folder."""
        self.exercise = exercise
        self.root = judges_folder / "suite" / (exercise.root.name or "course")
        """It stands for the course's folder."""
        self.folder = self.root / exercise.suite_folder.relative_to(exercise.root)
        """The suite's own folder, in which its tests run."""
        self.temporary = judges_folder / "temporary"
        self._judges_folder, self._files = judges_folder, files
        self._set()

    def files_outside(self) -> dict[str, str]:
        """The names of the files outside the suite's folder, by the paths of copy and original."""
        own = self.folder.relative_to(self.root).as_posix() + "/"
        return {
            os.path.normpath(top / name): name
            for name in self._files
            if not name.startswith(own)
            for top in (self.root, self.exercise.root)
        }

    def digests(self) -> dict[str, str]:
        return digests_of(self._files)

    def real(self, text: str) -> str:
        """A message, with each path of the copy turned into that of the course."""
        return text.replace(str(self.root), str(self.exercise.root))

    def has_changed(self) -> bool:
        return self._stamps() != self._as_set

    def restore(self) -> bool:
        """Undo what a judge's tests have written, for the next judge. Gives whether they had."""
        if has_changed := self.has_changed():
            scratch.empty(str(self._judges_folder))
            self._set()
        return has_changed

    def _set(self) -> None:
        copies = {
            source: Path(os.path.normpath(self.root / n)) for n, source in self._files.items()
        }
        try:
            self.folder.mkdir(parents=True)
            self.temporary.mkdir()
            for name, source in self._files.items():
                copy = Path(os.path.normpath(self.root / name))
                copy.parent.mkdir(parents=True, exist_ok=True)
                real = source.resolve()
                if os.name == "posix" and real != source and real in copies:
                    copy.symlink_to(copies[real])
                elif os.name == "posix" and real.stat().st_size > _MOST_COPIED:
                    copy.symlink_to(real)
                else:
                    shutil.copyfile(source, copy)
                    copy.chmod(real.stat().st_mode | 0o600)
        except PermissionError as error:
            raise unreadable(error.filename, error) from None
        except OSError as error:
            raise no_room(error.strerror) from error
        self._as_set = self._stamps()

    def _stamps(self) -> dict[str, tuple[int, int, int]]:
        stamps, pending = {}, [str(self._judges_folder)]
        while pending:
            try:
                with os.scandir(pending.pop()) as entries:
                    for entry in entries:
                        status = entry.stat(follow_symlinks=False)
                        stamps[entry.path] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                        pending += [entry.path] * entry.is_dir(follow_symlinks=False)
            except OSError:
                return {}
        return stamps
