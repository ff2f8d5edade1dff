"""Small games with fixed playouts, for the suite and the practice inputs.

With no chance in the playouts, luck can enter only through a program's own tie-breaking.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_MORE_MOVES = 7
"""In a prolonged game. A tree of 120 playouts cannot reach its end."""


class Puzzle(NamedTuple):
    children: Mapping[str, Sequence[str]]
    winners: dict[str, int]
    """Of the finished states. Any other is a draw."""
    misleading: dict[str, int]
    """What a playout gives from an unfinished state. From any other it gives a draw."""
    best: str

    @property
    def start(self) -> str:
        return next(iter(self.children))

    @property
    def playouts(self) -> dict[str, int]:
        return dict.fromkeys(self.below(self.start), 0) | self.misleading | self.winners

    def below(self, state: str) -> list[str]:
        """The state, and all that can be reached from it."""
        return [state, *(each for to in self.children.get(state, ()) for each in self.below(to))]

    def prolonged(self) -> "Puzzle":
        """Play goes on after each ending, and no move changes its winner any more."""
        children, playouts = dict(self.children), self.playouts
        winners: dict[str, int] = {}
        for ending in [state for state in playouts if state not in children]:
            row = [ending]
            for _ in range(_MORE_MOVES):
                children |= {state: [f"{state.swapcase()}{n}" for n in (0, 1)] for state in row}
                row = [to for state in row for to in children[state]]
                playouts |= dict.fromkeys(row, playouts[ending])
            winners |= dict.fromkeys(row, playouts[ending])
        return Puzzle(children, winners, playouts, self.best)

    def reversed(self) -> "Puzzle":
        return self._replace(children={name: each[::-1] for name, each in self.children.items()})

    def for_min(self) -> "Puzzle":
        def swapped(values: dict[str, int]) -> dict[str, int]:
            return {name.swapcase(): -value for name, value in values.items()}

        children = {name.swapcase(): "".join(to).swapcase() for name, to in self.children.items()}
        return Puzzle(
            children, swapped(self.winners), swapped(self.misleading), self.best.swapcase()
        )

    def forms(self) -> list["Puzzle"]:
        return [self, self.reversed(), self.for_min(), self.for_min().reversed()]


WIN_AT_ONCE = Puzzle({"A": "bc"}, {"b": -1, "c": 1}, {}, "c")
DRAW_OR_LOSE = Puzzle({"A": "bc"}, {"b": -1}, {}, "c")
WIN_OR_DRAW = Puzzle({"A": "bc"}, {"c": 1}, {}, "c")
# After b, the opponent has one reply that wins and one that loses.
OPEN_TRAP = Puzzle({"A": "bc", "b": "DE"}, {"D": 1, "E": -1}, {"b": -1}, "c")
HIDDEN_TRAP = OPEN_TRAP._replace(misleading={"b": 1})
# The first playouts after b are lost, yet it wins by force.
HIDDEN_WIN = Puzzle({"A": "bc", "b": "D", "D": "e"}, {"e": 1}, {"b": -1, "D": -1}, "b")
SECOND_MOVE = Puzzle({"A": "bc", "b": "D", "D": "ef"}, {"e": -1, "f": 1}, {"b": 1, "D": 1}, "b")
