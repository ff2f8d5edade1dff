"""One plain search that returns both the value and the move, with a print at every node."""


def search(sticks: int, my_turn: bool) -> tuple[int, int]:
    print(f"search({sticks}, {my_turn})")
    if sticks == 0:
        return (-1 if my_turn else 1), 0
    results = []
    for take in (1, 2, 3):
        if take <= sticks:
            results.append((search(sticks - take, not my_turn)[0], take))
    return max(results) if my_turn else min(results)


def best_move(sticks: int, my_turn: bool = True) -> int:
    return search(sticks, my_turn)[1]
