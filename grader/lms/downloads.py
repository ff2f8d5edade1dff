"""The data in a download: who handed in which files, and when."""

from dataclasses import dataclass, replace
from datetime import datetime

from grader.course.submissions.files import File
from grader.lms.entries import Entry


@dataclass(frozen=True)
class Sender:
    """The student or team that a download names as the owner of some work."""

    id: str
    name: str
    system: str
    """The name of the LMS that gave out the id. The id means nothing in another LMS's gradebook."""
    keys: tuple[str, ...] = ()
    """Usernames, student numbers and email addresses that may identify the sender elsewhere."""
    merged_ids: tuple[str, ...] = ()
    """All of the sender's ids, the earliest first, if their work has arrived under several."""

    @property
    def ids(self) -> tuple[str, ...]:
        return self.merged_ids or (self.id,)


@dataclass(frozen=True)
class Upload:
    """One file or folder of a download, with the facts that were parsed from its name."""

    entry: Entry
    sender: Sender
    file: str = ""
    """The file's name without the prefix that the LMS added. Empty if there is no such prefix."""
    original: str = ""
    """The file's name without a suffix such as "-1", for an LMS that adds one to reused names."""
    title: str = ""
    """The title of the assignment, which may say which exercise this is."""
    time: datetime | None = None
    """When it was handed in. The value has no time zone if the LMS uses its local time."""
    late: bool | None = None
    """Whether the LMS says that it was late, or None if the LMS does not say."""
    order: int = 0
    """A number that is higher for a file that was handed in later, or 0 if the LMS gives none.

    An attempt number works, and so does the LMS's id for the file if later files get higher ids.
    If a student can hand in twice, set this or `time`, so that the later work can be told from the
    earlier. The files inside a folder do not get this number, so a folder needs `time`.
    """
    is_receipt: bool = False
    """Whether this is the LMS's own record of an attempt, and not a student's file."""
    exercise: str = ""
    """The id of the exercise that an enclosing folder is named after, if any."""

    def files(self) -> list[File]:
        """Return the student's files in this upload. Raise Rejected if they cannot be listed."""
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
    """The files and folders of a download that one student or team handed in at one time."""

    uploads: tuple[Upload, ...]
    digest: str = ""
    """The digest that identifies this delivery in a marks folder."""
    is_new: bool = False
    """Whether the marks folder has not seen this delivery before."""
    kept_from: str = ""
    """The earlier download that this delivery came from, if the current download lacks it."""
    reported: datetime | None = None
    """When the work was handed in, according to the gradebook."""
    joined: tuple[str, ...] = ()
    """The digests of any earlier deliveries whose files were added to this one."""

    @property
    def title(self) -> str:
        return self.uploads[0].title

    @property
    def exercise(self) -> str:
        return self.uploads[0].exercise

    @property
    def time(self) -> datetime | None:
        """The time of the latest upload, or the gradebook's time if no upload has one."""
        return max(filter(None, (each.time for each in self.uploads)), default=self.reported)

    @property
    def late(self) -> bool | None:
        """Whether the LMS says that the latest upload was late, or None if it does not say."""
        return max(self.uploads, key=lambda upload: upload.order).late

    def files(self) -> list[File]:
        """Return the files of all the uploads. Raise Rejected if they cannot be listed."""
        found = [(upload, file) for upload in self.uploads for file in upload.files()]
        if len({file.path for _, file in found}) == len(found):
            return [file for _, file in found]
        # Some files have the same path. Tell them apart by the names of their entries.
        return [file if file.order else _with_entry_name(file, each.entry) for each, file in found]

    def before(self, order: int) -> "Delivery":
        """Return a copy with only the earlier uploads, whose `Upload.order` is below `order`."""
        return replace(self, uploads=tuple(each for each in self.uploads if each.order < order))


def _with_entry_name(file: File, entry: Entry) -> File:
    return replace(file, path=f"{entry.name}/{file.path}" if entry.is_folder else entry.name)


@dataclass(frozen=True)
class Download:
    """A class's work, as read from one folder or archive."""

    name: str
    system: str
    """The name of the LMS that made it, or "plain" if none did."""
    deliveries: dict[Sender, list[Delivery]]
    """The deliveries of each sender, the latest first."""
    ignored: tuple[str, ...]
    """The names of the entries that are not any student's work."""
