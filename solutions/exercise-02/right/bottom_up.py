"""A table, filled from the empty pile upwards."""


def negamax(sticks: int) -> int:
    values = [-1]
    while len(values) <= sticks:
        values.append(-min(values[-3:]))
    return values[sticks]
