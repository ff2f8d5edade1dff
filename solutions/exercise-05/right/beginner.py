"""Minimax for two named players, with no early exit. It prints at every call."""


def score(sticks: int, takes: tuple[int, ...], my_turn: bool, memo: dict) -> int:
    print("looking at", sticks, "sticks, my turn:", my_turn, "piles known:", len(memo))
    key = (sticks, my_turn)
    if key in memo:
        return memo[key]
    scores = []
    for i in range(len(takes)):
        if takes[i] <= sticks:
            scores.append(score(sticks - takes[i], takes, not my_turn, memo))
    if len(scores) == 0:
        result = -1 if my_turn else 1
    elif my_turn:
        result = max(scores)
    else:
        result = min(scores)
    memo[key] = result
    return result


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    result = score(sticks, takes, True, {})
    print("the score is", result)
    return result == 1
