"""`System`, the interface through which the rest of Plygrade works with any LMS."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.lms.downloads import Delivery, Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.lms.names import possible_decodings
from grader.lms.row_index import FoundRows, RowIndex
from grader.lms.tables import CellChanges, Table


@dataclass(frozen=True)
class Report:
    """Functions that render a student's or team's report. An LMS calls only the one it needs."""

    as_page: Callable[[], bytes]
    as_text: Callable[[], str]


@dataclass(frozen=True)
class AdviceContext:
    """The facts about a class's grading that decide what to tell the teacher about one LMS."""

    senders: Sequence[Sender]
    """The students and teams whose work came from this LMS."""
    book: Gradebook | None
    """The gradebook, if it came from this LMS."""
    has_penalty: bool
    """Whether the teacher has set a penalty for late work."""
    has_teams: bool


class System:
    """The base class of each LMS. A subclass overrides only what is special about its LMS."""

    name = ""
    """The name of the LMS, which is shown to teachers and stored in marks folders."""
    own_files: tuple[str, ...] = ()
    """The names of files that the LMS itself adds to a download. They are ignored silently."""
    has_titles = False
    """Whether a download includes the assignment's title or number."""
    has_lasting_ids = True
    """Whether a student has the same id in every assignment."""
    names_each_member = False
    """Whether a download lists a team's work once for each member."""
    headings: tuple[str, ...] = ()
    """Some fixed headings of the gradebook, used to find the header row if a title is above it."""
    feedback_zip = ""
    """The file name for the zip of reports, or an empty string if the LMS cannot import one."""
    why_no_feedback_path = ""
    """A sentence for the teacher that explains why `feedback_path` returned no path."""
    late_policy_warning = ""
    """A warning for a teacher who sets a late penalty, if this LMS needs one."""

    # Downloads.

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        """Return an `Upload` for each file or folder whose name follows this LMS's pattern.

        Return an empty list if the download is from another LMS. If a student can hand in twice,
        set `time` or `order` on each upload.
        """
        return []

    def duplicates(
        self, upload_ids: Mapping[Sender, Collection[int]], teams: Collection[Collection[str]]
    ) -> dict[str, str]:
        """Find students or teams who have two ids, and map each id to drop to the id to keep.

        `upload_ids` has the `Upload.order` of each file that each of them handed in. `teams` has
        the members' ids for each team that the teacher has listed.
        """
        return {}

    # Gradebooks.

    def read_gradebook(self, table: Table) -> Gradebook | None:
        """Read a table as this LMS's gradebook. Return None if this LMS did not export it."""
        return None

    def find_rows(self, sender: Sender, index: RowIndex) -> FoundRows:
        """Find the gradebook rows of a student or team that a download names.

        This is called when both the download and the gradebook are from this LMS.
        """
        return index.find_rows(sender)

    def why_unmatched(self, sender: Sender) -> str:
        """Return why a student or team in this LMS's download may have no gradebook row, or ""."""
        return ""

    def may_be_team(self, sender: Sender, row: GradebookRow) -> bool:
        """Return whether work that was matched to one student's `row` may be a whole team's."""
        return False

    def name_of(self, sender: Sender, row: GradebookRow) -> str:
        """Return the name to show for a student: the download's or the gradebook's.

        The gradebook's name is used if the download's is missing, has no spaces, or is garbled.
        """
        if " " in sender.name and row.name not in possible_decodings(sender.name):
            return sender.name
        return row.name or sender.name

    def upload(self, book: Gradebook, columns: Collection[Column], changes: CellChanges) -> bytes:
        """Return the contents of the filled gradebook, for the teacher to upload to the LMS.

        `changes` has the new cells, and `columns` are the columns that take the marks.
        """
        return book.table.with_changes(changes)

    def upload_with_only_rows(
        self,
        book: Gradebook,
        columns: Collection[Column],
        rows: Collection[GradebookRow],
        changes: CellChanges,
    ) -> bytes | None:
        """Return the filled gradebook with only `rows`, which are the rows that got a mark.

        Return None if uploading the other rows does no harm in this LMS.
        """
        return None

    # Reports and advice.

    def feedback_path(self, sender: Sender, deliveries: Sequence[Delivery]) -> str:
        """Return the path of a student's or team's report in the zip that the LMS imports.

        Return "" if the LMS cannot import a report for them.
        """
        return ""

    def feedback_path_of_row(self, row: GradebookRow) -> str:
        """Return the path in the zip of reports for a student who handed in nothing, or ""."""
        return ""

    def feedback_file(self, path: str, report: Report) -> bytes:
        """Return the contents of the file at `path` in the zip of reports that the LMS imports."""
        return report.as_page()

    def advice(self, situation: AdviceContext) -> list[str]:
        """Return paragraphs that tell the teacher how to upload marks to this LMS safely."""
        return []
