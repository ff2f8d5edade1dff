def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        _, likeliest = max(reversed(children), key=lambda outcome: outcome[0])
        return expectiminimax(likeliest)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
