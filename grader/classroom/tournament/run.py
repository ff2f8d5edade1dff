"""A tournament from start to end. Its folder is a record, to which a later run adds."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from grader import writing
from grader.classroom import wrong_assignment
from grader.classroom.outputs import folder
from grader.classroom.record import store as database
from grader.classroom.record.assignment import KnownExercise
from grader.classroom.tournament import entrants, pages
from grader.classroom.tournament.entrants import Entrant
from grader.classroom.tournament.migration import migrate
from grader.classroom.tournament.pairing import all_pairings, first_pairings
from grader.classroom.tournament.playing import Arena, Progress
from grader.classroom.tournament.record import Contest, TournamentRecord
from grader.classroom.tournament.standings import Game, Standing, standings
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import UsageError, counted, first_few
from grader.judge.checks.player import game_to_play
from grader.lms.download_reading import read_download
from grader.sandbox.choice import require_confinement

USUAL_GAMES, MOST_GAMES = 100, 2000


@dataclass(frozen=True)
class TournamentRequest:
    source: Path
    out: Path
    course: Course
    exercise: Exercise
    jobs: int
    game: str | None = None
    games: int | None = None
    seed: int | None = None
    """Where one of these three is None, the folder's own is used."""
    forget: Sequence[str] = ()
    unconfined: bool = False


class TournamentSummary(NamedTuple):
    seed: int
    standings: list[Standing]
    absent: Sequence[str]
    played: int
    reused: int
    notes: list[str]


def run_tournament(request: TournamentRequest, progress: Progress) -> TournamentSummary:
    """Any refusal comes before anything is written."""
    out, path = request.out, request.out / folder.TOURNAMENT
    _check_request(request)
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(database.open_store(path if path.exists() else None, migrate))
        record = TournamentRecord(store)
        play = _game_to_play(request, record.contest)
        students, absent = _students(request, play, record)
        if store.is_in_memory:
            folder.make(out)
            store = stack.enter_context(database.open_store(path, migrate, must_be_new=True))
        last_seed, seed = store.seed(None), store.seed(request.seed)
        players = _enter(students, record, seed, is_new_seed=seed != last_seed)
        count = request.games or (record.contest.games if record.contest else USUAL_GAMES)
        record.contest = Contest(KnownExercise.of(request.exercise), play.title, count)
        arena = Arena(request.exercise, play, players, seed, store)
        games, played = _play(arena, record, count, request.jobs, progress)
        table = standings(list(record.players.values()), games)
        files = pages.outputs(request.exercise, play, games, table, seed, absent)
        done = writing.publish(out, files, store.written(), store.save_written)
    notes = [
        f"{out / name} was not as we left it. It is now {kept}."
        for name, kept in done.set_aside.items()
    ]
    if lacking := sorted(record.players.keys() - players.keys()):
        notes.append(
            f"{out} has the games of {first_few(lacking)}, but not their programs, so they met no "
            "new opponent. Run this once on a download that has them."
        )
    return TournamentSummary(seed, table, absent, played, len(games) - played, notes)


def _check_request(request: TournamentRequest) -> None:
    source, out = (Path(os.path.realpath(each)) for each in (request.source, request.out))
    game_to_play(request.exercise, request.game)
    if request.games and request.games > MOST_GAMES:
        raise UsageError(f"--games may be {MOST_GAMES} at most.")
    if folder.is_ours(source) or (source / folder.TOURNAMENT).exists():
        raise UsageError(f"{request.source} holds results. Name the students' work in its place.")
    if out == source or out in source.parents or (out / database.NAME).exists():
        raise UsageError(f"{request.out} holds the work or the marks. Give --out a new folder.")
    if not request.unconfined:
        require_confinement(request.course)


def _game_to_play(request: TournamentRequest, contest: Contest | None) -> Play:
    """Raises UsageError if the folder is for another exercise or game."""
    exercise, play = request.exercise, game_to_play(request.exercise, request.game)
    if contest is None:
        return play
    if request.game is None:
        play = next((each for each in exercise.spec.play if each.title == contest.game), play)
    old, new = contest.exercise, KnownExercise.of(exercise)
    is_same = old.title == new.title or old.reference == new.reference or old.suite == new.suite
    if (old.id, contest.game) != (new.id, play.title) or not is_same:
        raise UsageError(
            f'{request.out} holds the {contest.game} tournament for {old.id} ("{old.title}"). '
            "Nothing was changed. Give each tournament its own --out folder."
        )
    return play


def _students(
    request: TournamentRequest, play: Play, record: TournamentRecord
) -> tuple[list[Entrant], list[str]]:
    """The programs in the download and those that the folder has kept, and who has none."""
    source, id = request.source, request.exercise.id
    for name in request.forget:
        if entrants.is_bot(name) or not record.forget(name):
            raise UsageError(f'{request.out} has no student "{name}". Give an id of {pages.TABLE}.')
    download = read_download(source, request.course, folder.all_in(source, request.out))
    earlier = list({each.sender.id: each.sender for each in record.work.attempts}.values())
    for sign in wrong_assignment.by_number(download.deliveries, earlier):
        raise UsageError(
            f"The work in {source} {sign}, so it seems to be from another assignment. Nothing was "
            "changed. Give it its own --out folder, or drop the earlier work with --forget."
        )
    wanted = {s: own for s, own in download.deliveries.items() if s.id not in request.forget}
    download = replace(download, deliveries=wanted)
    download = record.work.merge(download, os.path.realpath(source))
    students, absent = entrants.in_download(download, request.course, id)
    known = {id for id in record.players if not entrants.is_bot(id)}
    if (count := len(known | {each.id for each in students})) < 2:
        raise UsageError(
            f"{source} has work for {id} from {counted(count, 'student')}, and a tournament needs "
            "two. Check the download, and the exercise after -e."
        )
    has_all_programs = known <= {each.id for each in students}
    if has_all_programs and not any(each.may_define(play.function) for each in students):
        raise UsageError(
            f"No program in {source} can play: none that loads has the function {play.function}. "
            "Check the download, and the exercise after -e."
        )
    return students, [id for id in absent if id not in known]


def _enter(
    students: Sequence[Entrant], record: TournamentRecord, seed: int, is_new_seed: bool
) -> dict[str, Entrant]:
    """Give each new player an alias. Gives the programs that are at hand."""
    bots = entrants.our_own(len(students), list(record.players))
    players = {each.id: each for each in (*students, *bots)}
    for each in players.values():
        # With the code in it, the seed and the ids do not give an alias away.
        record.enter(each.id, each.name, None if each.bot else f"{seed}/{each.id!a}/{each.key}")
    if is_new_seed:  # All is drawn again, except the games that cannot be played again.
        record.pairings = [e for e in record.pairings if not {e.one, e.other} <= players.keys()]
    return players


def _play(
    arena: Arena, record: TournamentRecord, count: int, jobs: int, progress: Progress
) -> tuple[list[Game], int]:
    """Give each player `count` games. Gives all the games, and how many this run has played."""
    record.pairings = first_pairings(record.pairings, list(arena.entrants), count, arena.seed)
    record.save(arena.store)
    arena.store.commit()
    games, played = arena.games(record.pairings, jobs, progress)

    table = standings(list(record.players.values()), games)
    ranks = {each.student_id: each.rank for each in table if each.student_id in arena.entrants}
    record.pairings = all_pairings(record.pairings, ranks, count, arena.seed)
    record.save(arena.store)
    arena.store.commit()
    games, further = arena.games(record.pairings, jobs, progress)
    return games, played + further
