"""The code seems to expect a fixed shape: a list of lists of leaves. But a child can be a
whole tree of any depth. Look at how you find a child's value, and ask which function
already does that job.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if is_max:
        return max(min(child) for child in node)
    return min(max(child) for child in node)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
