"""Negamax in floats, with make and undo, and one lasting solver for each set of amounts."""


class Solver:
    def __init__(self, takes: frozenset[int]) -> None:
        self.takes = sorted(takes)
        self.sticks = 0
        self.values: dict[int, float] = {}

    def value(self) -> float:
        if self.sticks not in self.values:
            self.values[self.sticks] = self.search()
        return self.values[self.sticks]

    def search(self) -> float:
        return max((self.after(take) for take in self.takes if take <= self.sticks), default=-1.0)

    def after(self, take: int) -> float:
        self.sticks -= take
        value = -self.value()
        self.sticks += take
        return value


SOLVERS: dict[frozenset[int], Solver] = {}


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    solver = SOLVERS.setdefault(frozenset(takes), Solver(frozenset(takes)))
    solver.sticks = sticks
    return solver.value() > 0
