"""Who takes part: each student who has handed in work for the exercise, and our own players."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.classroom import digests
from grader.classroom.outputs import folder
from grader.classroom.sorting import Scope, Sorter, Work
from grader.course.catalogue import Course
from grader.games.bots import BOTS, BotName
from grader.languages.source import Rejected
from grader.lms.download_reading import read_download
from grader.submissions.model import Submission
from grader.submissions.readiness import require_started


@dataclass(frozen=True)
class Entrant:
    id: str
    name: str
    key: str
    """A digest of all that its play depends on."""
    bot: BotName | None = None
    submission: Submission | None = None
    fault: str = ""
    """Why a student's files are no program. They then forfeit each game."""


def our_own(students: int) -> list[Entrant]:
    """The bots. To spare students a round out, the last may stay away to make the number even."""
    names = list(BOTS)[: len(BOTS) - (len(BOTS) + students) % 2]
    return [Entrant(f"bot:{name}", "", name, bot=name) for name in names]


def in_download(
    source: Path, course: Course, id: str, out: Path
) -> tuple[list[Entrant], Sequence[str]]:
    """The students in the order of their ids, and the ids of those who have no work for it."""
    download = read_download(source, course, folder.all_in(source, out))
    sorter = Sorter(course, Scope.named([id]), ())
    works = sorted(sorter.sort(download)[1][id].items(), key=lambda each: each[0].id)
    entrants = [_entrant(s.id, s.name, work, course) for s, work in works if work.delivery]
    return entrants, [sender.id for sender, work in works if not work.delivery]


def _entrant(id: str, name: str, work: Work, course: Course) -> Entrant:
    id = f"student:{id}" if id.startswith("bot:") else id
    try:
        submission = require_started(work.submission(work.files(course), course), work.exercise)
    except Rejected as rejected:
        return Entrant(id, name, digests.digest(str(rejected)), fault=str(rejected))
    return Entrant(id, name, digests.of_submission(submission), submission=submission)
