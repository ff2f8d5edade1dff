"""A class for each player."""


class Player:
    sign = 1

    def value(self, node: int | list) -> int:
        if isinstance(node, int):
            return node
        opponent = Min() if self.sign == 1 else Player()
        return self.sign * max(self.sign * opponent.value(child) for child in node)


class Min(Player):
    sign = -1


def minimax(node: int | list, is_max: bool = True) -> int:
    return (Player() if is_max else Min()).value(node)


if __name__ == "__main__":
    print("The value of the tree:")
    print(minimax([[3, 5], [2, 9]]))
