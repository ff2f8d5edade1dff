"""Written out in full, with a print at every node."""

from typing import Any


def expectiminimax(node: Any) -> float:
    print("at", node)
    if type(node) is int or type(node) is float:
        return node
    if node[0] == "max":
        best = -float("inf")
        for i in range(len(node[1])):
            if expectiminimax(node[1][i]) > best:
                best = expectiminimax(node[1][i])
        return best
    if node[0] == "min":
        best = float("inf")
        for i in range(len(node[1])):
            if expectiminimax(node[1][i]) < best:
                best = expectiminimax(node[1][i])
        return best
    total = 0.0
    for i in range(len(node[1])):
        total = total + node[1][i][0] * expectiminimax(node[1][i][1])
        print("the total is now", total)
    return total
