"""Who handed in what, and when."""

from dataclasses import dataclass, replace
from datetime import datetime

from grader.course.submissions.files import File
from grader.lms.entries import Entry


@dataclass(frozen=True)
class Sender:
    """Whoever a download files work under: a student, or a team."""

    id: str
    name: str
    system: str
    """The LMS that the id belongs to. It means nothing in another's gradebook."""
    keys: tuple[str, ...] = ()
    """What may stand for the sender in any gradebook: a username, a number, an address."""
    merged_ids: tuple[str, ...] = ()
    """If their work has come under several ids: all of those, in the order of their coming."""

    @property
    def ids(self) -> tuple[str, ...]:
        return self.merged_ids or (self.id,)


@dataclass(frozen=True)
class Upload:
    """An entry of a download, with what its name tells."""

    entry: Entry
    sender: Sender
    file: str = ""
    """What the student called it, where the LMS has put more in front."""
    original: str = ""
    title: str = ""
    """Of the assignment. It may name the exercise."""
    time: datetime | None = None
    """Without a zone where the LMS gives its local time."""
    late: bool | None = None
    order: int = 0
    """The LMS's id of the file, if that is higher for a later one."""
    is_receipt: bool = False
    exercise: str = ""
    """The one that its folder is named for."""

    def files(self) -> list[File]:
        if self.is_receipt:
            return []
        if self.entry.is_folder:
            return self.entry.files()
        return [
            replace(file, path=self.file or file.path, order=self.order, original=self.original)
            for file in self.entry.files()
        ]


@dataclass(frozen=True)
class Delivery:
    """What a student handed in at one time."""

    uploads: tuple[Upload, ...]
    digest: str = ""
    """What a marks folder knows it by."""
    is_new: bool = False
    """Whether that folder sees it for the first time."""
    kept_from: str = ""
    """The earlier download that it came in, if the present one lacks it."""
    reported: datetime | None = None
    """Its time according to the gradebook."""

    @property
    def title(self) -> str:
        return self.uploads[0].title

    @property
    def exercise(self) -> str:
        return self.uploads[0].exercise

    @property
    def time(self) -> datetime | None:
        """When the last of its files came."""
        return max(filter(None, (each.time for each in self.uploads)), default=self.reported)

    @property
    def late(self) -> bool | None:
        return max(self.uploads, key=lambda upload: upload.order).late

    def files(self) -> list[File]:
        """Raises Rejected."""
        found = [(upload, file) for upload in self.uploads for file in upload.files()]
        if len({file.path for _, file in found}) == len(found):
            return [file for _, file in found]
        # Files of one name are told apart by the entries that they came in.
        return [file if file.order else _in_its_entry(file, upload.entry) for upload, file in found]

    def before(self, order: int) -> "Delivery":
        """The delivery as it stood before the file of this order came."""
        return replace(self, uploads=tuple(each for each in self.uploads if each.order < order))


def _in_its_entry(file: File, entry: Entry) -> File:
    return replace(file, path=f"{entry.name}/{file.path}" if entry.is_folder else entry.name)


@dataclass(frozen=True)
class Download:
    name: str
    system: str
    deliveries: dict[Sender, list[Delivery]]
    """Each sender's, the latest first."""
    ignored: tuple[str, ...]
    """The entries that are nobody's work."""
