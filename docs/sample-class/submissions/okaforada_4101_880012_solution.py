def wins(sticks):
    return any(not wins(sticks - take) for take in (1, 2, 3) if take <= sticks)


def best_move(sticks):
    for take in (1, 2, 3):
        if take <= sticks and not wins(sticks - take):
            return take
    return 1


if __name__ == "__main__":
    print(best_move(7))
