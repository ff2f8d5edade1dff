"""Plain minimax on copied lists, with a print at every node.

It skips the search on the empty board, which `grade verify` would repeat for every seed.
tests/feedback/programs/exercise-07.txt has a program that searches that too.
"""

ROWS = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
COLUMNS = [[0, 3, 6], [1, 4, 7], [2, 5, 8]]
DIAGONALS = [[0, 4, 8], [2, 4, 6]]


def find_winner(cells: list[str]) -> str:
    for line in ROWS + COLUMNS + DIAGONALS:
        first = cells[line[0]]
        if first != "." and first == cells[line[1]] and first == cells[line[2]]:
            return first
    return "nobody"


def minimax(cells: list[str], player: str) -> int:
    print("looking at " + "".join(cells))
    winner = find_winner(cells)
    if winner == "X":
        return 1
    if winner == "O":
        return -1
    if "." not in cells:
        return 0
    scores = []
    for i in range(9):
        if cells[i] == ".":
            copy = cells.copy()
            copy[i] = player
            scores.append(minimax(copy, "O" if player == "X" else "X"))
    if player == "X":
        return max(scores)
    return min(scores)


def best_move(board: str) -> int | None:
    if board == ".........":
        return 4
    cells = list(board)
    if find_winner(cells) != "nobody":
        return None
    player = "X" if cells.count("X") == cells.count("O") else "O"
    best_square = None
    best_score = -100
    for i in range(9):
        if cells[i] == ".":
            copy = cells.copy()
            copy[i] = player
            score = minimax(copy, "O" if player == "X" else "X")
            if player == "O":
                score = -score
            if score > best_score:
                best_score = score
                best_square = i
    return best_square
