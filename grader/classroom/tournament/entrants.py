"""Finds the programs that play in a tournament: each student's, and the built-in bots."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from grader.classroom import digests
from grader.classroom.intake.model import BatchScope, ExerciseWork
from grader.classroom.intake.sorter import Sorter
from grader.course.catalogue import Course
from grader.course.languages import language_of
from grader.course.languages.source import Rejected
from grader.course.submissions.model import Submission
from grader.course.submissions.readiness import require_started
from grader.games.bots import BOTS, BotName
from grader.lms.downloads import Download, Sender

_BOT_PREFIX = "bot:"


@dataclass(frozen=True)
class Entrant:
    """A program that is entered in a tournament. It is a bot, or a student's submission."""

    id: str
    name: str
    key: str
    """A digest of the program, or the bot's name. If it changes, the games are played again."""
    bot: BotName | None = None
    submission: Submission | None = None
    fault: str = ""
    """Why the student's files cannot be run, if so. The student then forfeits every game."""

    def may_define(self, function: str) -> bool:
        """Return whether the program might define a function. This does not run the program."""
        submission = self.submission
        if submission is None:
            return False
        sources = [submission.main, *submission.modules.values()]
        return function in submission.definitions or any(
            function in (language_of(each).names_written(each.text, submission.definitions) or ())
            for each in sources
        )


def choose_bots(student_count: int, known: Sequence[str]) -> list[Entrant]:
    """Return the bots that play in a tournament. `known` has the ids of its players so far.

    An existing tournament keeps its bots. A new one gets all built-in bots, except that the last is
    left out if that makes the number of players even. Every player then has a game in each round.
    """
    names = [name for name in BOTS if f"{_BOT_PREFIX}{name}" in known]
    if not names:
        names = list(BOTS)
        if (len(names) + student_count) % 2:
            names.pop()
    return [Entrant(f"{_BOT_PREFIX}{name}", "", name, bot=name) for name in names]


def is_bot(id: str) -> bool:
    return id.startswith(_BOT_PREFIX)


def sort_ids(ids: Collection[str]) -> list[str]:
    """Return the students' ids in sorted order, followed by the bots' from weakest to strongest."""
    bots = [id for name in BOTS if (id := f"{_BOT_PREFIX}{name}") in ids]
    return [*sorted(id for id in ids if id not in bots), *bots]


def find_in_download(
    download: Download, course: Course, id: str
) -> tuple[list[Entrant], list[str]]:
    """Find the students' programs for the exercise with this id.

    Return the programs, sorted by student id, and the ids of the students who have no work for it.
    """
    sorter = Sorter(course, BatchScope.named([id]), ())
    works = sorted(sorter.sort(download)[1][id].items(), key=lambda each: each[0].id)
    entrants = [_make_entrant(sender, work, course) for sender, work in works if work.delivery]
    return entrants, [sender.id for sender, work in works if not work.delivery]


def _make_entrant(sender: Sender, work: ExerciseWork, course: Course) -> Entrant:
    # A student whose id looks like a bot's gets a prefix.
    id = f"student:{sender.ids[0]}" if is_bot(sender.ids[0]) else sender.ids[0]
    try:
        submission = require_started(work.submission(work.files(course), course), work.exercise)
    except Rejected as rejected:
        return Entrant(id, sender.name, digests.digest(str(rejected)), fault=str(rejected))
    return Entrant(id, sender.name, digests.of_submission(submission), submission=submission)
