"""Plays a tournament. Each meeting is stored as it ends, so a second run plays only the rest."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from grader import __version__, writing
from grader.classroom.digests import digest
from grader.classroom.outputs import folder
from grader.classroom.record import store as database
from grader.classroom.tournament import entrants as entering
from grader.classroom.tournament import pages
from grader.classroom.tournament.entrants import Entrant
from grader.classroom.tournament.pairing import Fixture, meetings
from grader.classroom.tournament.referee import Record, referee
from grader.classroom.tournament.standings import Standing, standings
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import GraderError, UsageError, counted
from grader.judge.entry import Judge
from grader.sandbox.choice import require_confinement

MOST_GAMES = 2000
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


@dataclass(frozen=True)
class TournamentRequest:
    source: Path
    out: Path
    course: Course
    exercise: Exercise
    play: Play
    games: int
    seed: int | None
    jobs: int
    unconfined: bool


class TournamentSummary(NamedTuple):
    seed: int
    standings: list[Standing]
    absent: Sequence[str]
    played: int
    reused: int
    notes: list[str]


def run_tournament(request: TournamentRequest, progress: Progress) -> TournamentSummary:
    """Any refusal comes before anything is written."""
    out, id = request.out, request.exercise.id
    _check(request)
    students, absent = entering.in_download(request.source, request.course, id, out)
    if len(students) < 2:
        raise UsageError(
            f"{request.source} has work for {id} from {counted(len(students), 'student')}, and a "
            "tournament needs two. Check the download, and the exercise after -e."
        )
    entrants = [*students, *entering.our_own(len(students))]
    folder.make(out)
    with database.open_store(out / folder.TOURNAMENT, lambda *_: None) as store:
        seed = store.seed(request.seed)
        games, played = _play(request, entrants, seed, store, progress)
        table = standings(entrants, games, seed)
        files = pages.outputs(request.exercise, request.play, entrants, games, table, seed, absent)
        done = writing.publish(out, files, store.written(), store.save_written)
    notes = [
        f"{out / name} was not as we left it. It is now {kept}."
        for name, kept in done.set_aside.items()
    ]
    return TournamentSummary(seed, table, absent, played, len(games) - played, notes)


def _check(request: TournamentRequest) -> None:
    source, out = (Path(os.path.realpath(each)) for each in (request.source, request.out))
    if request.games > MOST_GAMES:
        raise UsageError(f"--games may be {MOST_GAMES} at most.")
    if folder.is_ours(source) or (source / folder.TOURNAMENT).exists():
        raise UsageError(f"{request.source} holds results. Name the students' work in its place.")
    if out == source or out in source.parents or (out / database.NAME).exists():
        raise UsageError(f"{request.out} holds the work or the marks. Give --out a new folder.")
    if not request.unconfined:
        require_confinement(request.course)


def _play(
    request: TournamentRequest,
    entrants: Sequence[Entrant],
    seed: int,
    store: database.Store,
    progress: Progress,
) -> tuple[dict[Fixture, Record], int]:
    """Every game, and how many of them this run has played."""
    exercise, play = request.exercise, request.play
    setting = digest(__version__, play, exercise.spec.limits, exercise.spec.packages, exercise.data)
    games, waiting = dict[Fixture, Record](), list[list[Fixture]]()

    def sides(meeting: list[Fixture]) -> list[Entrant]:
        return [entrants[meeting[0].first], entrants[meeting[0].second]]

    def game_seeds(meeting: list[Fixture]) -> list[str]:
        return [digest(seed, each.opening) for each in meeting[::2]]

    def key(meeting: list[Fixture]) -> str:
        return digest(game_seeds(meeting), [each.key for each in sides(meeting)])

    def jobs() -> Iterator[tuple[list[Fixture], Callable[..., list[Record]], list[Any]]]:
        for each in waiting:
            languages = [side.submission and side.submission.main.language for side in sides(each)]
            yield each, partial(referee, exercise, play, game_seeds(each), sides(each)), languages

    for meeting in meetings(len(entrants), request.games, seed):
        try:
            stored = json.loads(store.result(setting, key(meeting)) or "")
            games.update(zip(meeting, msgspec.convert(stored, list[Record]), strict=True))
        except (ValueError, msgspec.MsgspecError):
            waiting.append(meeting)
    with Judge(exercise, jobs=request.jobs) as judge, progress(len(waiting)) as advance:
        for meeting, records in judge.referee_all(jobs()):
            if isinstance(records, GraderError):
                raise GraderError(f"{records} Run the command again: it goes on where it stopped.")
            games.update(zip(meeting, records, strict=True))
            store.save_result(setting, key(meeting), json.dumps(list(map(asdict, records))))
            advance()
    store.commit()
    return games, sum(map(len, waiting))
