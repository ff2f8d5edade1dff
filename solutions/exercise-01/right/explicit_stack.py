"""No recursion: a stack of the nodes in hand, each with its children's values so far."""


def minimax(node: int | list, is_max: bool) -> int:
    stack: list[tuple[list, bool, list[int]]] = [([node], not is_max, [])]
    while True:
        children, maximising, values = stack[-1]
        if len(values) < len(children):
            child = children[len(values)]
            if isinstance(child, list):
                stack.append((child, not maximising, []))
            else:
                values.append(child)
            continue
        stack.pop()
        best = max(values) if maximising else min(values)
        if not stack:
            return best
        stack[-1][2].append(best)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
