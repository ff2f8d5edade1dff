"""The `Game` class, which lists the methods that every game has."""

from abc import ABC, abstractmethod
from typing import Any

MAX, MIN = 1, -1
"""The two players. MAX wants a high value, and MIN wants a low value."""
WIN = 1000
"""The value of a game that MAX has won. The value of an unfinished game is much smaller."""


class Game(ABC):
    """The rules of a game for two players, MAX and MIN, who take turns.

    A state is one position of the game. A state never changes, so it can be a dictionary key.
    """

    start: Any
    """The state in which the game starts."""

    @abstractmethod
    def to_move(self, state: Any) -> int:
        """Return the player whose turn it is: MAX (1) or MIN (-1)."""

    @abstractmethod
    def moves(self, state: Any) -> list[Any]:
        """Return a new list of the legal moves. The list is empty if the game is over."""

    @abstractmethod
    def play(self, state: Any, move: Any) -> Any:
        """Return the new state after a move. Raise ValueError if the move cannot be made."""

    @abstractmethod
    def winner(self, state: Any) -> int:
        """Return MAX or MIN if that player has won. Return 0 for a draw or an unfinished game."""

    def evaluate(self, state: Any) -> float:
        """Return how good a state is for MAX. It does not matter whose turn it is.

        The value is WIN if MAX has won, and -WIN if MIN has won. Otherwise it is an estimate.
        """
        return WIN * self.winner(state)

    def show(self, state: Any) -> str:
        """Return the state as text that you can print."""
        return str(state)

    @property
    def arguments(self) -> tuple[Any, ...]:
        """The arguments to give to this game's class to create an equal game."""
        return ()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments))})"


def illegal(move: Any, state: Any) -> ValueError:
    """Return the ValueError that a game's `play` method raises for a move that is not legal."""
    return ValueError(f"{move!r} is not a legal move in {state!r}")
