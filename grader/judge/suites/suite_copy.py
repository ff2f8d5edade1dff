"""Makes the temporary copy of a suite in which its tests run.

The copy leaves out the reference, so no test can run the reference by accident.
"""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from grader.course.exercise import Exercise
from grader.course.suite_files import digests_of
from grader.errors import unreadable_error
from grader.sandbox import scratch
from grader.sandbox.base import no_space_error

_MAX_COPIED_BYTES = 8 * 2**20
"""The size of the largest file that is copied. A larger file gets a symbolic link."""


class SuiteCopy:
    """A copy of the hidden tests and their files, with the same layout as the course."""

    def __init__(self, exercise: Exercise, judges_folder: Path, files: Mapping[str, Path]) -> None:
        """Copy the files into `judges_folder`. The keys of `files` are paths within the course."""
        self.exercise = exercise
        self.root = judges_folder / "suite" / (exercise.root.name or "course")
        """The folder in the copy that corresponds to the course's top folder."""
        self.folder = self.root / exercise.suite_folder.relative_to(exercise.root)
        """The folder in the copy that has the tests. It is the current folder while they run."""
        self.temporary = judges_folder / "temporary"
        self._judges_folder = judges_folder
        self._files = files
        self._copy_files()

    def files_outside(self) -> dict[str, str]:
        """Return the copied files that lie outside the suite's own folder.

        The map goes from a full path to the path within the course. Each file appears twice: under
        the full path of its copy, and under that of the original.
        """
        own = self.folder.relative_to(self.root).as_posix() + "/"
        return {
            os.path.normpath(top / name): name
            for name in self._files
            if not name.startswith(own)
            for top in (self.root, self.exercise.root)
        }

    def digests(self) -> dict[str, str]:
        return digests_of(self._files)

    def with_real_paths(self, text: str) -> str:
        """Return the text with each path in the suite's temporary copy changed to the original."""
        return text.replace(str(self.root), str(self.exercise.root))

    def has_changed(self) -> bool:
        """Return whether any file has been added, changed or removed since the copy was made."""
        return self._stamps() != self._original_stamps

    def restore(self) -> None:
        """Undo any changes that the tests have made to the copy, ready for the next judge."""
        if self.has_changed():
            scratch.empty(str(self._judges_folder))
            self._copy_files()

    def _copy_files(self) -> None:
        copies = {
            source: Path(os.path.normpath(self.root / name)) for name, source in self._files.items()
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
                elif os.name == "posix" and real.stat().st_size > _MAX_COPIED_BYTES:
                    copy.symlink_to(real)
                else:
                    shutil.copyfile(source, copy)
                    copy.chmod(real.stat().st_mode | 0o600)
        except PermissionError as error:
            raise unreadable_error(error.filename, error) from None
        except OSError as error:
            raise no_space_error(error.strerror) from error
        self._original_stamps = self._stamps()

    def _stamps(self) -> dict[str, tuple[int, int, int]]:
        """Return the size and the modification times of each file in the copy."""
        stamps = {}
        pending = [str(self._judges_folder)]
        while pending:
            try:
                with os.scandir(pending.pop()) as entries:
                    for entry in entries:
                        status = entry.stat(follow_symlinks=False)
                        stamps[entry.path] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
            except OSError:
                return {}
        return stamps
