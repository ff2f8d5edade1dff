def best_move(sticks):
    for take in (1, 2, 3):
        if (sticks - take) % 4 == 0:
            return take


print(best_move(7))
