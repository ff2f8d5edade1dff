"""Plays the games of a tournament. Each result is stored at once, so a rerun skips that game."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from grader import __version__
from grader.classroom.digests import digest
from grader.classroom.record.store import Store
from grader.classroom.tournament.entrants import Entrant
from grader.classroom.tournament.pairing import Pairing
from grader.classroom.tournament.record import StoredGames, load_games, save_games
from grader.classroom.tournament.referee import GameOutcome, referee
from grader.classroom.tournament.standings import TournamentGame, without_unearned_wins
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.play import Play
from grader.errors import GraderError
from grader.games import bots
from grader.judge.entry import MAX_SUBMISSIONS_TO_FORK, Judge, spawn_workers

OpenProgressBar = Callable[[int], AbstractContextManager[Callable[[], None]]]
"""A function that opens a progress bar with a total. The bar is a function to call at each step."""
_MAX_PAIRINGS_PER_MEETING = 5
"""The size limit of a *meeting*: the pairings of the same two players that one judge plays."""


@dataclass(frozen=True)
class Arena:
    """Plays the scheduled games of one tournament, or loads them if they have been played."""

    exercise: Exercise
    play: Play
    entrants: Mapping[str, Entrant]
    """The available programs, by player id. A player without one keeps their stored games."""
    seed: int
    store: Store

    def play_all(
        self, pairings: Sequence[Pairing], jobs: int, progress: OpenProgressBar
    ) -> tuple[list[TournamentGame], int]:
        """Return the games of all these pairings, and how many of them were played just now.

        A pairing is two games between two players. Stored games are reused, unless a program, the
        seed or the rules have changed.
        """
        results: dict[Pairing, StoredGames] = {}
        waiting: list[Pairing] = []
        for pairing in pairings:
            stored = load_games(self.store, pairing)
            can_play = pairing.one in self.entrants and pairing.other in self.entrants
            if can_play and not (stored and stored.inputs == self._inputs_digest(pairing)):
                waiting.append(pairing)
            elif stored:
                results[pairing] = stored
        if waiting:
            results.update(self._play(waiting, jobs, progress))
        self.store.commit()
        games = [game for each in sorted(results) for game in self._as_games(each, results[each])]
        return without_unearned_wins(games), 2 * len(waiting)

    def _play(
        self, pairings: Sequence[Pairing], jobs: int, progress: OpenProgressBar
    ) -> Iterator[tuple[Pairing, StoredGames]]:
        """Play each pairing's two games, in up to `jobs` processes, and store and yield them."""
        meetings = _group_into_meetings(pairings)
        if len(self.entrants) > MAX_SUBMISSIONS_TO_FORK:
            spawn_workers(jobs)
        with Judge(self.exercise, jobs=jobs) as judge, progress(len(meetings)) as advance:
            for meeting, games in judge.referee_all(map(self._job, meetings)):
                if isinstance(games, GraderError):
                    raise GraderError(f"{games} Run the command again to continue from here.")
                # A program may keep state, such as its random numbers, from game to game in one
                # host. Half a meeting would therefore be played differently by a later run.
                stored = {
                    pairing: StoredGames(self._inputs_digest(pairing), (first, second))
                    for pairing, first, second in zip(meeting, games[::2], games[1::2], strict=True)
                }
                save_games(self.store, stored)
                yield from stored.items()
                advance()

    def _job(
        self, meeting: list[Pairing]
    ) -> tuple[list[Pairing], Callable[..., list[GameOutcome]], list[Any]]:
        """Return what a judge needs to play `meeting`, a list of games between two players.

        That is the list itself, a function that plays the games, and the programming language of
        each player's program, which is None if there is no student's program.
        """
        sides = [self.entrants[meeting[0].one], self.entrants[meeting[0].other]]
        languages = [
            language_of(side.submission.main) if side.submission else None for side in sides
        ]
        game_seeds = [self._game_seed(each) for each in meeting]
        return meeting, partial(referee, self.exercise, self.play, game_seeds, sides), languages

    def _as_games(self, pairing: Pairing, stored: StoredGames) -> Iterator[TournamentGame]:
        """Yield two stored games, each with its players and its number of random opening moves."""
        rules = self.play.make_game()
        opening = bots.opening(rules, self.play.after(()), self._game_seed(pairing))
        start = len(opening), rules.to_move(self.play.after(opening))
        yield TournamentGame(pairing.one, pairing.other, stored.games[0], *start)
        yield TournamentGame(pairing.other, pairing.one, stored.games[1], *start)

    def _game_seed(self, pairing: Pairing) -> str:
        return digest(self.seed, pairing.opening)

    def _inputs_digest(self, pairing: Pairing) -> str:
        """Return a digest of the programs, seed and rules that two players' games depend on."""
        programs = self.entrants[pairing.one].key, self.entrants[pairing.other].key
        return digest(self._rules_digest, self._game_seed(pairing), programs)

    @cached_property
    def _rules_digest(self) -> str:
        spec = self.exercise.spec
        return digest(__version__, self.play, spec.limits, spec.packages, self.exercise.data)


def _group_into_meetings(pairings: Sequence[Pairing]) -> list[list[Pairing]]:
    """Group the scheduled games of the same two players, so that their hosts start only once.

    A group has at most `_MAX_PAIRINGS_PER_MEETING` pairings, of two games each.
    """
    by_players: dict[tuple[str, str], list[Pairing]] = {}
    for each in pairings:
        by_players.setdefault((each.one, each.other), []).append(each)
    return [
        same_players[start : start + _MAX_PAIRINGS_PER_MEETING]
        for same_players in by_players.values()
        for start in range(0, len(same_players), _MAX_PAIRINGS_PER_MEETING)
    ]
