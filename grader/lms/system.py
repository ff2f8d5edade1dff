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
    """The facts about a batch that decide which advice the teacher needs about one LMS."""

    senders: Sequence[Sender]
    """The senders whose work came from this LMS."""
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
        """Return an upload for each entry that has this LMS's form of name. There may be none."""
        return []

    def duplicates(
        self, upload_ids: Mapping[Sender, Collection[int]], teams: Collection[Collection[str]]
    ) -> dict[str, str]:
        """Find the senders who appear under two ids, and map each id to drop to the id to keep.

        `upload_ids` has the ids of each sender's files. `teams` has the ids in each team that the
        teacher has listed.
        """
        return {}

    # Gradebooks.

    def read_gradebook(self, table: Table) -> Gradebook | None:
        """Read a table as this LMS's gradebook. Return None if this LMS did not export it."""
        return None

    def find_rows(self, sender: Sender, index: RowIndex) -> FoundRows:
        """Find a sender's rows, when both the download and the gradebook are from this LMS."""
        return index.find_rows(sender)

    def why_unmatched(self, sender: Sender) -> str:
        """Return this LMS's explanation of why a sender has no gradebook row, or "" if none."""
        return ""

    def may_be_team(self, sender: Sender, row: GradebookRow) -> bool:
        """Return whether work that was found to be this one student's may be a whole team's."""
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
        """Return the path that this sender's report needs in the feedback zip, or "" if none."""
        return ""

    def feedback_path_of_row(self, row: GradebookRow) -> str:
        """Return the path in the feedback zip for a student without work, or "" if none."""
        return ""

    def feedback_file(self, path: str, report: Report) -> bytes:
        """Return the contents of the file at `path` in the feedback zip."""
        return report.as_page()

    def advice(self, situation: AdviceContext) -> list[str]:
        """Return paragraphs that tell the teacher how to upload the results safely."""
        return []
