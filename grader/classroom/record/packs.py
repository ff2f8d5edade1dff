"""Records each pack that `grade split` has written, so that `grade merge` can take it back."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.classroom.marks import WorkId


@dataclass(frozen=True)
class PackedWork:
    """One student's work for one exercise, as it went into a pack."""

    student_id: str
    typed_id: str
    """The text that means only this student in the teacher's files, such as `student:4101`."""
    exercise: str
    work: WorkId
    alias: str
    """The student's id in the pack. It is their own id, unless the pack is anonymous."""
    file_names: Mapping[str, str]
    """The real name of each file that has another name in the pack, by that name."""
    notices: tuple[str, ...]
    """The hashes (`Notice.token`) of the notices that the pack shows beside the work."""


@dataclass(frozen=True)
class SharedRow:
    """A row that both a pack and the marks folder had when they were last in step."""

    in_pack: Mapping[str, str]
    in_folder: Mapping[str, str]
    """The same row as the marks folder has it: with real names, and with the marker's name."""
    is_from_review: bool = False
    """Whether the pack's review wrote the row. If so, it also records the row's removal."""


@dataclass(frozen=True)
class PackState:
    """How a pack's own files were at one time."""

    digest: str
    """A digest of the rows in its adjustments.csv and rubric.csv."""
    saves: int = 0
    """How many edits its review had recorded."""
    modified: float = 0.0
    """When one of those files was last written, or 0 if that is unknown."""
    created: float = 0.0
    """The same for the pack's list of contents. It changes only if the pack is copied."""
    precision: float = 0.0
    """By how many seconds those times may be too early. A zip rounds them down."""


@dataclass(frozen=True)
class PackRecord:
    """What the marks folder knows about one pack."""

    id: str
    """A random word, which the pack's list of contents has too."""
    marker: str
    contents: str
    """The digest of that list, which never changes."""
    is_anonymous: bool
    works: tuple[PackedWork, ...]
    teams: Mapping[str, str]
    """The name of each team in the marks folder, by its name in the pack."""
    rows: tuple[SharedRow, ...]
    """The rows of adjustments.csv, as of the split or the last merge."""
    items: tuple[SharedRow, ...]
    """The same for rubric.csv."""
    states: tuple[PackState, ...]
    """The pack's state when it was written, and at each merge since."""
    merged: str = ""
    """The time of the last merge, or an empty string."""
