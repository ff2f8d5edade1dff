"""The game of Nim, with one pile of sticks."""

from collections.abc import Sequence
from typing import Any

from grader.games.game import MAX, Game, illegal

State = tuple[int, int]
"""The number of sticks that are left, and the player whose turn it is."""


class Nim(Game):
    """Nim: the players take turns to remove sticks from one pile. MAX moves first.

    A state is `(sticks, player to move)`. A move is the number of sticks to take, and must be one
    of the numbers in `takes`.

    A player who cannot move loses, so taking the last stick wins. If `last_stick_wins` is False,
    a player who cannot move wins.
    """

    def __init__(
        self, sticks: int = 21, takes: Sequence[int] = (1, 2, 3), last_stick_wins: bool = True
    ) -> None:
        self.start = (sticks, MAX)
        self.takes = tuple(takes)
        self.last_stick_wins = last_stick_wins

    def to_move(self, state: State) -> int:
        return state[1]

    def moves(self, state: State) -> list[int]:
        return [take for take in self.takes if take <= state[0]]

    def play(self, state: State, move: int) -> State:
        sticks, player = state
        if move not in self.takes or move > sticks:
            raise illegal(move, state)
        return sticks - move, -player

    def winner(self, state: State) -> int:
        if self.moves(state):
            return 0
        player = state[1]  # This player cannot move.
        return -player if self.last_stick_wins else player

    def show(self, state: State) -> str:
        return " ".join("|" * state[0])

    @property
    def arguments(self) -> tuple[Any, ...]:
        sticks = self.start[0]
        if not self.last_stick_wins:
            return sticks, self.takes, False
        if sticks == 21 and self.takes == (1, 2, 3):
            return ()  # These are the defaults.
        return sticks, self.takes
