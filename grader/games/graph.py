"""A small game that you define by listing all its positions and moves."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from grader.games.game import MAX, MIN, WIN, Game, illegal


class Graph(Game):
    """A game that is defined by a list of its states and moves.

    For example, in `Graph({"A": "bc"}, {"A": 0, "b": 3, "c": 5}.get)`, MAX can move from A to b or
    to c, and then the game is over.

    A state is a name. It is MAX's turn if the name starts with a capital letter, and otherwise it
    is MIN's turn. A move is the name of the next state.
    """

    def __init__(
        self,
        children: Mapping[str, Sequence[str]],
        guess: Callable[[str], Any],
        winners: Mapping[str, int] | None = None,
    ) -> None:
        """Create the game.

        `children` maps each state to the states that can come next. Its first key is the start.
        The game is over in any state that is not a key.
        `guess` is a function that returns the value of a state in which nobody has won.
        `winners` maps each state in which a player has won to that player, MAX or MIN.
        """
        self.start = next(iter(children), "A")
        self._children = children
        self._guess = guess
        self._winners = winners or {}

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
        if winner := self.winner(state):
            return WIN * winner
        value: float = self._guess(state)
        return value

    @property
    def arguments(self) -> tuple[Any, ...]:
        if self._winners:
            return self._children, self._guess, self._winners
        return self._children, self._guess
