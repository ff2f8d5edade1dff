"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator

import shared_positions as graphs
from shared_positions import Case, enough, written

SMALL = [
    written("A:b", 0, A=1, b=2),
    written("A:b", 3, A=1, b=2),
    written("A:bc", 1, b=1, c=2),
    written("A:bc", 1, b=-1, c=-3),
    written("A:bc", 1, b=0, c=0),
    written("A:b b:C", 1, A=1, b=2, C=3),
    written("A:b b:CD", 2, b=3, C=2, D=1),
    written("A:bc b:D c:D", 2, D=4),
]
AGAIN = [graphs.EXACT_AGAIN, graphs.BOUND_AGAIN, graphs.CUT_OFF_AGAIN]


def both_players(case: Case) -> Iterator[str]:
    for each in (case, case.renamed(mirror=True)):
        children = {name: "".join(moves) for name, moves in each.children.items()}
        game = f"Graph({children}, {each.guesses}.get)"
        yield f"table_search({game}, {each.game.start!r}, {each.depth})"


def calls() -> Iterator[tuple[str, None, dict[str, int]]]:
    for case in [*SMALL, *graphs.CUT_OFFS, *graphs.BOUNDS, *graphs.DEPTHS, *AGAIN]:
        count = "leaves" if case in graphs.CUT_OFFS else "calls" if case in AGAIN else None
        for call in both_players(case):
            yield call, None, {count: enough(case)[count]} if count else {}
    for call in (
        *both_players(graphs.ONLY_BOUNDS),
        "table_search(Nim(1), (1, 1), 1)",
        "table_search(Nim(4), (4, -1), 4)",
        "table_search(Nim(6), (6, 1), 2)",
        "table_search(TicTacToe(), 'XX.OO....', 1)",
        "table_search(TicTacToe(), 'XOXXOOOX.', 3)",
        "table_search(ConnectFour(), '......./......./......./......./......./...X...', 1)",
        "table_search(Nim(60), (60, 1), 60)",
    ):
        yield call, None, {}
