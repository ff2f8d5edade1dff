"""What the rest of Plygrade may ask of an LMS. The defaults suit one that has nothing special."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.lms.downloads import Delivery, Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, Row
from grader.lms.names import readings
from grader.lms.row_index import Match, RowIndex
from grader.lms.tables import Changes, Table


@dataclass(frozen=True)
class Report:
    """A student's or a team's report. Only the form that the LMS takes is rendered."""

    as_page: Callable[[], bytes]
    as_text: Callable[[], str]


@dataclass(frozen=True)
class Situation:
    """What decides which advice a teacher needs about one LMS."""

    senders: Sequence[Sender]
    """Those whose work came from this LMS."""
    book: Gradebook | None
    """The gradebook, if it came from this LMS."""
    has_penalty: bool
    has_teams: bool


class System:
    name = ""
    own_files: tuple[str, ...] = ()
    """Files in a download that belong to the LMS, and are nobody's work."""
    has_titles = False
    """Whether a download gives the assignment's title or number."""
    has_lasting_ids = True
    """Whether a student has the same id in every assignment."""
    names_each_member = False
    """Whether a download lists a team's work once for each member."""
    headings: tuple[str, ...] = ()
    """Some headings of its gradebook. They tell the header from a title above it."""
    feedback_zip = ""
    """The name of the zip of reports, if the LMS takes one."""
    no_feedback_path = ""
    """Why `feedback_path` can be empty, as a sentence."""
    late_policy_warning = ""
    """What a teacher must know before they set a late penalty."""

    # Downloads.

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        """An upload for each entry that is named in this system's way."""
        return []

    def duplicates(
        self, upload_ids: Mapping[Sender, Collection[int]], teams: Collection[Collection[str]]
    ) -> dict[str, str]:
        """Find senders who appear under two ids. Maps the id to drop to the id to keep.

        `upload_ids` has the ids of each sender's files. `teams` has the ids in each team that the
        teacher has listed.
        """
        return {}

    # Gradebooks.

    def read_gradebook(self, table: Table) -> Gradebook | None:
        """None if the table is not this system's export."""
        return None

    def match(self, sender: Sender, index: RowIndex) -> Match:
        """Find a sender from this system's download in this system's own gradebook."""
        return index.match(sender)

    def why_unmatched(self, sender: Sender) -> str:
        """The cause and the fix, if this system explains why a sender is in no gradebook."""
        return ""

    def may_be_team(self, sender: Sender, row: Row) -> bool:
        """Whether work that matches this one row could belong to a whole team."""
        return False

    def name_of(self, sender: Sender, row: Row) -> str:
        """The better of the two names. A download may have none, or a squeezed or garbled one."""
        if " " in sender.name and row.name not in readings(sender.name):
            return sender.name
        return row.name or sender.name

    def upload(self, book: Gradebook, columns: Collection[Column], changes: Changes) -> bytes:
        """The gradebook with our marks, which are in these columns."""
        return book.table.changed(changes)

    def upload_of_rows(
        self, book: Gradebook, columns: Collection[Column], rows: Collection[Row], changes: Changes
    ) -> bytes | None:
        """The same with only the rows that got a mark, if any other row could do harm."""
        return None

    # Reports and advice.

    def feedback_path(self, sender: Sender, deliveries: Sequence[Delivery]) -> str:
        """The path in the feedback zip that reaches whoever handed this work in."""
        return ""

    def feedback_path_of_row(self, row: Row) -> str:
        """The path that reaches a student who handed in nothing. Empty if none does."""
        return ""

    def feedback_file(self, path: str, report: Report) -> bytes:
        return report.as_page()

    def advice(self, situation: Situation) -> list[str]:
        """How to upload without harm."""
        return []
