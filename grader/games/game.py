"""The interface that every game has."""

from abc import ABC, abstractmethod
from typing import Any

MAX, MIN = 1, -1
WIN = 1000
"""What `evaluate` gives for a game that MAX has won. No guess comes near it."""


class Game(ABC):
    """Rules for two players who take turns. A state never changes, and can be a key."""

    start: Any

    @abstractmethod
    def to_move(self, state: Any) -> int:
        """MAX (1) or MIN (-1)."""

    @abstractmethod
    def moves(self, state: Any) -> list[Any]:
        """The legal moves, in a new list. It is empty once the game is over."""

    @abstractmethod
    def play(self, state: Any, move: Any) -> Any:
        """The state after a legal move."""

    @abstractmethod
    def winner(self, state: Any) -> int:
        """MAX or MIN if that player has won. Else 0: a draw, or a game that goes on."""

    def evaluate(self, state: Any) -> float:
        """How good a state looks for MAX, whoever is to move: WIN or -WIN if it is won."""
        return WIN * self.winner(state)

    def show(self, state: Any) -> str:
        return str(state)

    @property
    def arguments(self) -> tuple[Any, ...]:
        """What makes this game again."""
        return ()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments))})"


def illegal(move: Any, state: Any) -> ValueError:
    return ValueError(f"{move!r} is not a legal move in {state!r}")
