"""Searches every line to the end, making and undoing moves, with a print at every node."""


class Pile:
    def __init__(self, sticks: int) -> None:
        self.sticks = sticks

    def search(self, depth: int = 0) -> int:
        print("  " * depth, f"{self.sticks} sticks")
        best = -1
        for take in (1, 2, 3):
            if take <= self.sticks:
                self.sticks -= take
                best = max(best, -self.search(depth + 1))
                self.sticks += take
        return best


def negamax(sticks: int) -> int:
    return Pile(sticks).search()
