"""The programs that play: each student's for the exercise, and our own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from grader.classroom import digests
from grader.classroom.sorting import Scope, Sorter, Work
from grader.course.catalogue import Course
from grader.course.languages.source import Rejected
from grader.course.submissions.model import Submission
from grader.course.submissions.readiness import require_started
from grader.games.bots import BOTS, BotName
from grader.lms.downloads import Download, Sender

_BOT = "bot:"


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

    def may_define(self, function: str) -> bool:
        """False only if the program surely lacks the function."""
        if (submission := self.submission) is None:
            return False
        sources = [submission.main, *submission.modules.values()]
        names = (each.language.names_given(each.text, submission.definitions) for each in sources)
        return function in submission.definitions or any(function in (e or ()) for e in names)


def our_own(students: int, known: Sequence[str]) -> list[Entrant]:
    """The bots among the `known` players' ids.

    For a new tournament, all of them. The last stays away if that makes the number even, so that
    every player has a game in each round.
    """
    names = [name for name in BOTS if f"{_BOT}{name}" in known]
    names = names or list(BOTS)[: len(BOTS) - (len(BOTS) + students) % 2]
    return [Entrant(f"{_BOT}{name}", "", name, bot=name) for name in names]


def is_bot(id: str) -> bool:
    return id.startswith(_BOT)


def in_order(ids: Collection[str]) -> list[str]:
    """The students by their ids, and then the bots from the weakest to the strongest."""
    bots = [id for name in BOTS if (id := f"{_BOT}{name}") in ids]
    return [*sorted(id for id in ids if id not in bots), *bots]


def in_download(download: Download, course: Course, id: str) -> tuple[list[Entrant], list[str]]:
    """The students in the order of their ids, and the ids of those who have no work for it."""
    sorter = Sorter(course, Scope.named([id]), ())
    works = sorted(sorter.sort(download)[1][id].items(), key=lambda each: each[0].id)
    entrants = [_entrant(sender, work, course) for sender, work in works if work.delivery]
    return entrants, [sender.id for sender, work in works if not work.delivery]


def _entrant(sender: Sender, work: Work, course: Course) -> Entrant:
    id = f"student:{sender.ids[0]}" if is_bot(sender.ids[0]) else sender.ids[0]
    try:
        submission = require_started(work.submission(work.files(course), course), work.exercise)
    except Rejected as rejected:
        return Entrant(id, sender.name, digests.digest(str(rejected)), fault=str(rejected))
    return Entrant(id, sender.name, digests.of_submission(submission), submission=submission)
