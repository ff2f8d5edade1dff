def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    for take in sorted(takes):
        if take <= sticks:
            return not can_win(sticks - take, takes)
    return False
