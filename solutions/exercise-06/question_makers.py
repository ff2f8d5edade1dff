"""Questions for paper and for drills: the leaves that alpha-beta never reads."""

from random import Random

TREE = [["a", "b", "c"], ["d", "e", "f"], ["g", "h", "i"]]
NAMES = [name for replies in TREE for name in replies]


def ask_unread_leaves(random: Random) -> dict:
    # No two leaves tie, so it does not matter what a search does on equality.
    while True:
        values = dict(zip(NAMES, random.sample(range(1, 30), 9), strict=True))
        unread, steps = _search(values)
        if len(unread) in (2, 3):
            break
    # Each leaf that is read is popped, so the unread ones are left.
    search = f"alphabeta({TREE}, True, (unread := {values}).pop)"
    return {
        "ask": "MAX moves first, and alpha-beta goes from left to right. "
        "Which leaves does it never read? Give their letters, from left to right.",
        "tree": [[f"{name}={values[name]}" for name in replies] for replies in TREE],
        "call": f"({search}, list(unread))[1]",
        "expects": unread,
        "worked": "\n\n".join(steps),
    }


def _search(values: dict[str, int]) -> tuple[list[str], list[str]]:
    alpha = min(values[name] for name in TREE[0])
    unread: list[str] = []
    steps = [f"The first move is read in full, and makes alpha {alpha}."]
    for replies in TREE[1:]:
        low = next((name for name in replies if values[name] < alpha), None)
        if low is None:
            alpha = min(values[name] for name in replies)
            steps.append(f"The next has no leaf below that. All are read, and alpha is {alpha}.")
            continue
        skipped = replies[replies.index(low) + 1 :]
        unread += skipped
        fate = f"{' and '.join(skipped)} cannot matter" if skipped else "it is the last leaf there"
        steps.append(f"In the next, {low}={values[low]} is below alpha: {fate}.")
    return unread, steps
