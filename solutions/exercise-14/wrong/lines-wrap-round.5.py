LINES = [
    {(cell % 7, 5 - cell // 7) for cell in range(start, start + 4 * step, step)}
    for step in (1, 6, 7, 8)
    for start in range(42 - 3 * step)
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
