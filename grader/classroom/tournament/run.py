"""Runs `grade tournament`. A later run on the same folder adds to its stored games."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from grader import writing
from grader.classroom.intake import wrong_assignment
from grader.classroom.outputs import folder
from grader.classroom.record import store as database
from grader.classroom.record.assignment import KnownExercise
from grader.classroom.tournament import entrants, pages
from grader.classroom.tournament.entrants import Entrant
from grader.classroom.tournament.migration import migrate
from grader.classroom.tournament.pairing import all_pairings, first_pairings
from grader.classroom.tournament.playing import Arena, OpenProgressBar
from grader.classroom.tournament.record import Contest, TournamentRecord
from grader.classroom.tournament.standings import Standing, TournamentGame, standings
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import UsageError, count_with_noun, first_few
from grader.judge.checks.player import game_to_play
from grader.lms.reading import read_download
from grader.sandbox.choice import require_confinement

DEFAULT_GAMES = 100
MAX_GAMES = 2000


@dataclass(frozen=True)
class TournamentRequest:
    """The options of `grade tournament`.

    If `game`, `games` or `seed` is None, the value from the folder's last run is used.
    """

    source: Path
    out: Path
    course: Course
    exercise: Exercise
    jobs: int
    game: str | None = None
    games: int | None = None
    seed: int | None = None
    forget: Sequence[str] = ()
    unconfined: bool = False


class TournamentSummary(NamedTuple):
    """What a run of `grade tournament` did, for the command to print."""

    seed: int
    standings: list[Standing]
    absent: Sequence[str]
    """The ids of the students in the download who have no work for this exercise."""
    played: int
    """How many games this run played."""
    reused: int
    """How many games were taken from an earlier run."""
    notes: list[str]


def run_tournament(request: TournamentRequest, progress: OpenProgressBar) -> TournamentSummary:
    """Play a tournament, or continue one, and write its standings and pages.

    If the request is invalid, raise UsageError before anything is written.
    """
    out = request.out
    path = out / folder.TOURNAMENT
    _check_request(request)
    with contextlib.ExitStack() as stack:
        # A new tournament starts with a store in memory, until all checks have passed.
        store = stack.enter_context(database.open_store(path if path.exists() else None, migrate))
        record = TournamentRecord(store)
        play = _choose_game(request, record.contest)
        students, absent = _find_students(request, play, record)
        if store.is_in_memory:
            folder.make(out)
            store = stack.enter_context(database.open_store(path, migrate, must_be_new=True))
        last_seed = store.seed(None)
        seed = store.seed(request.seed)
        players = _register_players(students, record, seed, is_new_seed=seed != last_seed)
        count = request.games or (record.contest.games if record.contest else DEFAULT_GAMES)
        record.contest = Contest(KnownExercise.of(request.exercise), play.title, count)
        arena = Arena(request.exercise, play, players, seed, store)
        games, played = _play_both_stages(arena, record, count, request.jobs, progress)
        table = standings(list(record.players.values()), games)
        files = pages.outputs(request.exercise, play, games, table, seed, absent)
        done = writing.publish(out, files, store.written(), store.save_written)
    notes = [
        f"{out / name} was not the file that Plygrade wrote, so it was moved to {kept}."
        for name, kept in done.set_aside.items()
    ]
    if without_program := sorted(record.players.keys() - players.keys()):
        notes.append(
            f"{out} has the games of {first_few(without_program)}, but not their programs, "
            "so they met no new opponent. Run this once on a download that has their programs."
        )
    return TournamentSummary(seed, table, absent, played, len(games) - played, notes)


def _check_request(request: TournamentRequest) -> None:
    source, out = (Path(os.path.realpath(each)) for each in (request.source, request.out))
    game_to_play(request.exercise, request.game)
    if request.games and request.games > MAX_GAMES:
        raise UsageError(f"--games may be {MAX_GAMES} at most.")
    if folder.is_marks_folder(source) or (source / folder.TOURNAMENT).exists():
        raise UsageError(f"{request.source} holds results. Give the students' work instead.")
    if out == source or out in source.parents or (out / database.NAME).exists():
        raise UsageError(f"{request.out} holds the work or the marks. Give --out a new folder.")
    if not request.unconfined:
        require_confinement(request.course)


def _choose_game(request: TournamentRequest, contest: Contest | None) -> Play:
    """Return which of the exercise's games the tournament plays.

    Raise UsageError if the output folder holds a tournament for another exercise or game.
    """
    exercise = request.exercise
    play = game_to_play(exercise, request.game)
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


def _find_students(
    request: TournamentRequest, play: Play, record: TournamentRecord
) -> tuple[list[Entrant], list[str]]:
    """Return the students' programs, and the ids of the students who have none.

    This merges the download with the work that is stored in `record`, and applies `--forget`. Raise
    UsageError if the download is for another assignment, or has too few programs that can play.
    """
    source, id = request.source, request.exercise.id
    for name in request.forget:
        if entrants.is_bot(name) or not record.forget(name):
            raise UsageError(
                f'{request.out} has no student "{name}". Use an id from {pages.TABLE}.'
            )
    download = read_download(source, request.course, folder.output_folders_in(source, request.out))
    earlier = list({each.sender.id: each.sender for each in record.work.attempts}.values())
    for sign in wrong_assignment.signs_in_numbering(download.deliveries, earlier):
        raise UsageError(
            f"The work in {source} {sign}, so it seems to be from another assignment. Nothing was "
            "changed. Give it its own --out folder, or drop the earlier work with --forget."
        )
    wanted = {
        sender: deliveries
        for sender, deliveries in download.deliveries.items()
        if sender.id not in request.forget
    }
    download = replace(download, deliveries=wanted)
    download = record.work.merge(download, os.path.realpath(source))
    students, absent = entrants.find_in_download(download, request.course, id)
    known = {id for id in record.players if not entrants.is_bot(id)}
    if (count := len(known | {each.id for each in students})) < 2:
        raise UsageError(
            f"{source} has work for {id} from {count_with_noun(count, 'student')}, and a "
            "tournament needs two. Check the download, and the exercise after -e."
        )
    has_all_programs = known <= {each.id for each in students}
    if has_all_programs and not any(each.may_define(play.function) for each in students):
        raise UsageError(
            f"No program in {source} can play: none that loads has the function {play.function}. "
            "Check the download, and the exercise after -e."
        )
    return students, [id for id in absent if id not in known]


def _register_players(
    students: Sequence[Entrant], record: TournamentRecord, seed: int, is_new_seed: bool
) -> dict[str, Entrant]:
    """Add the students and bots to the tournament's record. Return their programs by player id."""
    bots = entrants.choose_bots(len(students), list(record.players))
    players = {each.id: each for each in (*students, *bots)}
    for each in players.values():
        # The secret includes the program, so nobody can find an alias from the seed and an id.
        secret = None if each.bot else f"{seed}/{each.id!a}/{each.key}"
        record.add_player(each.id, each.name, secret)
    if is_new_seed:
        # Draw the pairings again. Keep only those that cannot be replayed, as a program is missing.
        record.pairings = [
            each for each in record.pairings if not {each.one, each.other} <= players.keys()
        ]
    return players


def _play_both_stages(
    arena: Arena, record: TournamentRecord, count: int, jobs: int, progress: OpenProgressBar
) -> tuple[list[TournamentGame], int]:
    """Play until each player has `count` games: against random opponents, then similar ranks.

    Return all games of the tournament, and how many of them this run has played.
    """
    record.pairings = first_pairings(record.pairings, list(arena.entrants), count, arena.seed)
    record.save(arena.store)
    arena.store.commit()
    games, played = arena.play_all(record.pairings, jobs, progress)

    table = standings(list(record.players.values()), games)
    ranks = {each.student_id: each.rank for each in table if each.student_id in arena.entrants}
    record.pairings = all_pairings(record.pairings, ranks, count, arena.seed)
    record.save(arena.store)
    arena.store.commit()
    games, further = arena.play_all(record.pairings, jobs, progress)
    return games, played + further
