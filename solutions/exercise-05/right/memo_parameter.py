"""The memo is an extra parameter. The amounts are sorted first, so the loop may break."""


def can_win(sticks: int, takes: tuple[int, ...], memo: dict[int, bool] | None = None) -> bool:
    if memo is None:
        memo = {}
    if sticks not in memo:
        memo[sticks] = False
        for take in sorted(takes):
            if take > sticks:
                break
            if not can_win(sticks - take, takes, memo):
                memo[sticks] = True
                break
    return memo[sticks]
