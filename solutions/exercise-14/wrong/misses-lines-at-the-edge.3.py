LINES = [
    {(x + n * dx, y + n * dy) for n in range(4)}
    for x in range(7)
    for y in range(6)
    for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]
    if x + 3 * dx < 7 and 0 <= y + 3 * dy < (6 if dx else 5)
]


def solve(moves: str) -> int:
    cells = [(int(move) - 1, moves[:turn].count(move)) for turn, move in enumerate(moves)]
    return negamax(set(cells[-2::-2]), set(cells[::-2]))


def negamax(mine: set, theirs: set) -> int:
    taken = mine | theirs
    values = []
    for x in range(7):
        if (x, 5) not in taken:
            cell = next((x, y) for y in range(6) if (x, y) not in taken)
            discs = mine | {cell}
            if any(map(discs.issuperset, LINES)) or (value := -negamax(theirs, discs)) == 1:
                return 1
            values.append(value)
    return max(values, default=0)
