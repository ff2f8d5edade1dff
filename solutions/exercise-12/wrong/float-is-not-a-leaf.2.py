def expectiminimax(node: float | tuple) -> float | None:
    match node:
        case int():
            return node
        case "max", children:
            return max(expectiminimax(child) for child in children)
        case "min", children:
            return min(expectiminimax(child) for child in children)
        case "chance", outcomes:
            return sum(probability * expectiminimax(child) for probability, child in outcomes)
    return None
