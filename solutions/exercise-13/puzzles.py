"""Small games with fixed playouts, for the suite and the practice inputs.

With no chance in the playouts, luck can enter only through a program's own tie-breaking.
"""

from typing import NamedTuple


class Puzzle(NamedTuple):
    children: dict[str, str]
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
        states = dict.fromkeys(self.start + "".join(self.children.values()), 0)
        return states | self.misleading | self.winners

    def reversed(self) -> "Puzzle":
        return self._replace(children={name: each[::-1] for name, each in self.children.items()})

    def for_min(self) -> "Puzzle":
        def swapped(values: dict[str, int]) -> dict[str, int]:
            return {name.swapcase(): -value for name, value in values.items()}

        children = {name.swapcase(): each.swapcase() for name, each in self.children.items()}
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
