def best_move(sticks):
    left = sticks - 1
    while left % 4 != 0:
        left -= 1
    return min(sticks - left, 3) if sticks < 12 else 2


print(best_move(7))
