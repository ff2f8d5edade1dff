def best_move(sticks):
    if sticks % 4 == 0
        return 1
    return sticks % 4
