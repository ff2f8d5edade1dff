def connects(discs: set, cell: tuple[int, int]) -> bool:
    for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]:
        count = 1
        for way in (1, -1):
            x, y = cell[0] + way * dx, cell[1] + way * dy
            while x < 7 and y < 6 and (x % 7, y % 6) in discs:
                count, x, y = count + 1, x + way * dx, y + way * dy
        if count >= 4:
            return True
    return False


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
            if connects(discs, cell) or (value := -negamax(theirs, discs)) == 1:
                return 1
            values.append(value)
    return max(values, default=0)
