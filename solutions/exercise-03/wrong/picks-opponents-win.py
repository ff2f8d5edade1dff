"""The move seems to leave a pile that the opponent wins. After your move it is their turn,
so the value of that pile is theirs. Look at which value you are hoping for.
"""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int:
    for take in (1, 2, 3):
        if take <= sticks and not is_lost(sticks - take):
            return take
    return 1
