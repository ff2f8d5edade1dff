"""The opponent's result seems to be used as if it were your own. After your move it is
their turn, so the value that comes back is from their side. Look at what you do with the
result of the recursive call.
"""


def negamax(sticks: int) -> int:
    if sticks == 0:
        return -1
    return max(negamax(sticks - take) for take in (1, 2, 3) if take <= sticks)
