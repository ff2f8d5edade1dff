"""The answers seem to be those for taking 1, 2 or 3, whatever `takes` is. Look at where your
moves come from. The rule about multiples of four holds for that one game only.
"""


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    return sticks % 4 != 0
