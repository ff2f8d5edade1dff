from collections.abc import Callable, Mapping, Sequence
from typing import Any

from grader.games.game import MAX, MIN, WIN, Game, illegal


class Graph(Game):
    """A game that is written out in full: `Graph({"A": "bc"}, {"A": 0, "b": 3, "c": 5}.get)`.

    A state is a name, and MAX moves where it starts with a capital. A move is the name that it
    leads to. The first state listed is the start, and the game is over in any that is not listed.
    """

    def __init__(
        self,
        children: Mapping[str, Sequence[str]],
        guess: Callable[[str], Any],
        winners: Mapping[str, int] | None = None,
    ) -> None:
        self.start = next(iter(children), "A")
        self._children, self._guess, self._winners = children, guess, winners or {}

    def to_move(self, state: str) -> int:
        return MAX if state[0].isupper() else MIN

    def moves(self, state: str) -> list[str]:
        return list(self._children.get(state, ()))

    def play(self, state: str, move: str) -> str:
        if move not in self.moves(state):
            raise illegal(move, state)
        return move

    def winner(self, state: str) -> int:
        return self._winners.get(state, 0)

    def evaluate(self, state: str) -> float:
        value: float = WIN * self.winner(state) or self._guess(state)
        return value

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self._children, self._guess, *([self._winners] if self._winners else [])
