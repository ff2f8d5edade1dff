"""Lists the files that were handed in for a mark, from the copies that the folder has kept."""

import contextlib
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple

from grader.classroom.marks import Mark
from grader.classroom.record.work import KeptFile
from grader.course.catalogue import Course
from grader.course.languages.source import Rejected
from grader.course.submissions import file_types
from grader.course.submissions.files import File, refuse
from grader.course.submissions.intake import expand_archives


class MarkFiles(NamedTuple):
    """All the files behind one mark. Each is read only when it is needed."""

    graded: list[File]
    """The file that was graded, followed by those that it imports."""
    others: list[File]

    @property
    def all(self) -> list[File]:
        return [*self.graded, *self.others]

    def find(self, name: str) -> File | None:
        """Return the file that a teacher means by a name or path, or None if that is unclear.

        An empty name means the file that was graded.
        """
        if not name:
            return next(iter(self.all), None)
        ending = "/" + name.replace("\\", "/").casefold()
        for files in (
            [each for each in self.all if each.path == name],
            [each for each in self.graded if f"/{each.path}".casefold().endswith(ending)],
            [each for each in self.others if f"/{each.path}".casefold().endswith(ending)],
        ):
            if len(files) == 1:
                return files[0]
        return None


@dataclass(frozen=True)
class HandedIn:
    """Gives access to the files of a whole class."""

    course: Course
    code: Callable[[str], Mapping[str, str] | None]
    """A function that returns the texts of the graded files, by name, for a `Mark.code`."""
    kept: Mapping[str, Sequence[KeptFile]]
    """The files of each delivery, by the delivery's digest."""
    read: Callable[[str], bytes | None]
    """A function that returns the contents of a kept file, for its digest."""

    def files(self, mark: Mark) -> MarkFiles:
        """Return all that was handed in for a mark, with archives unpacked."""
        kept = [each for digest in mark.deliveries for each in self.kept.get(digest, ())]
        files = [File(e.path, e.size, partial(self._open, e), e.order) for e in kept]
        code = self.code(mark.code) or {}
        if {each.path for each in files} != code.keys():
            with contextlib.suppress(Rejected):  # A damaged archive is listed as it is.
                files = expand_archives(files, self.course)
        graded = []
        for name, text in code.items():
            data = text.encode(errors="replace")
            whole = [each for each in files if each.path == name]
            # The graded text lacks a notebook's prose, and the end of a very long file.
            if len(whole) == 1 and whole[0].size != len(data) and _is_plain_text(whole[0]):
                graded.append(whole[0])
            else:
                graded.append(File(name, len(data), partial(io.BytesIO, data)))
        others = {each.path: each for each in sorted(files, key=lambda each: each.order)}
        return MarkFiles(graded, [others[path] for path in sorted(others.keys() - code.keys())])

    def _open(self, file: KeptFile) -> IO[bytes]:
        if file.refusal:
            raise Rejected(*file.refusal, file.path)
        if not file.digest or (data := self.read(file.digest)) is None:
            refuse(file.path, "was not kept here. Open it in the download", "no-access")
        return io.BytesIO(data)


def _is_plain_text(file: File) -> bool:
    """Return whether a file can be read, and is not a web page with code that was typed into it."""
    with contextlib.suppress(Rejected):
        return file_types.identify(file.read(file_types.HEAD_BYTES)) is None
    return False
