def best_move(sticks):
    return sticks % 4 or 1


print(best_move(7))
print(best_move(int(input("How many sticks? "))))
