"""Returns as soon as one move wins."""


def negamax(sticks: int) -> int:
    for take in range(1, min(3, sticks) + 1):
        if negamax(sticks - take) == -1:
            return 1
    return -1
