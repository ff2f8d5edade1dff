"""Plays the games of a tournament. Each is stored as it ends, so a rerun plays only the rest."""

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
from grader.classroom.tournament.record import StoredGames, save_games, stored_games
from grader.classroom.tournament.referee import PlayedGame, referee
from grader.classroom.tournament.standings import Game, without_unearned_wins
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import GraderError
from grader.games import bots
from grader.judge.entry import Judge

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
_MOST_IN_A_MEETING = 5
"""How many pairings of the same two players one judge plays."""


@dataclass(frozen=True)
class Arena:
    exercise: Exercise
    play: Play
    entrants: Mapping[str, Entrant]
    """By their ids. If the folder lacks a player's program, that player's stored games stand."""
    seed: int
    store: Store

    def games(
        self, pairings: Sequence[Pairing], jobs: int, progress: Progress
    ) -> tuple[list[Game], int]:
        """Every game, and how many of them had to be played."""
        results, waiting = dict[Pairing, StoredGames](), list[Pairing]()
        for pairing in pairings:
            stored = stored_games(self.store, pairing)
            can_play = pairing.one in self.entrants and pairing.other in self.entrants
            if can_play and not (stored and stored.inputs == self._inputs(pairing)):
                waiting.append(pairing)
            elif stored:
                results[pairing] = stored
        if waiting:
            results.update(self._play(waiting, jobs, progress))
        self.store.commit()
        games = [game for each in sorted(results) for game in self._as_games(each, results[each])]
        return without_unearned_wins(games), 2 * len(waiting)

    def _play(
        self, pairings: Sequence[Pairing], jobs: int, progress: Progress
    ) -> Iterator[tuple[Pairing, StoredGames]]:
        meetings = _meetings(pairings)
        with Judge(self.exercise, jobs=jobs) as judge, progress(len(meetings)) as advance:
            for meeting, games in judge.referee_all(map(self._job, meetings)):
                if isinstance(games, GraderError):
                    raise GraderError(f"{games} Run this again: it goes on where it stopped.")
                for pairing, *both in zip(meeting, games[::2], games[1::2], strict=True):
                    stored = StoredGames(self._inputs(pairing), (both[0], both[1]))
                    save_games(self.store, pairing, stored)
                    yield pairing, stored
                advance()

    def _job(
        self, meeting: list[Pairing]
    ) -> tuple[list[Pairing], Callable[..., list[PlayedGame]], list[Any]]:
        sides = [self.entrants[meeting[0].one], self.entrants[meeting[0].other]]
        languages = [side.submission and side.submission.main.language for side in sides]
        game_seeds = [self._game_seed(each) for each in meeting]
        return meeting, partial(referee, self.exercise, self.play, game_seeds, sides), languages

    def _as_games(self, pairing: Pairing, stored: StoredGames) -> Iterator[Game]:
        rules = self.play.make_game()
        opening = bots.opening(rules, self.play.after(()), self._game_seed(pairing))
        start = len(opening), rules.to_move(self.play.after(opening))
        yield Game(pairing.one, pairing.other, stored.games[0], *start)
        yield Game(pairing.other, pairing.one, stored.games[1], *start)

    def _game_seed(self, pairing: Pairing) -> str:
        return digest(self.seed, pairing.opening)

    def _inputs(self, pairing: Pairing) -> str:
        programs = self.entrants[pairing.one].key, self.entrants[pairing.other].key
        return digest(self._setting, self._game_seed(pairing), programs)

    @cached_property
    def _setting(self) -> str:
        spec = self.exercise.spec
        return digest(__version__, self.play, spec.limits, spec.packages, self.exercise.data)


def _meetings(pairings: Sequence[Pairing]) -> list[list[Pairing]]:
    """Group the pairings of the same two players, so that their hosts start only once."""
    by_players: dict[tuple[str, str], list[Pairing]] = {}
    for each in pairings:
        by_players.setdefault((each.one, each.other), []).append(each)
    return [
        own[start : start + _MOST_IN_A_MEETING]
        for own in by_players.values()
        for start in range(0, len(own), _MOST_IN_A_MEETING)
    ]
