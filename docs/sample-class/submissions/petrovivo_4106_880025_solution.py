def best_move(sticks):
    if sticks >= 3:
        return 3
    return sticks


print(best_move(7))
