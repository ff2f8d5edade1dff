def negamax(sticks):
    if sticks == 0:
        return -1
    return max(-negamax(sticks - take) for take in (1, 2, 3) if take <= sticks)


def best_move(sticks):
    move = None
    for take in (1, 2, 3):
        if take <= sticks and negamax(sticks - take) == -1:
            move = take
    return move


print(best_move(7))
