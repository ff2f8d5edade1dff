def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return max(probability * expectiminimax(child) for probability, child in children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
