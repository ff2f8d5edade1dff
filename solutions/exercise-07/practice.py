"""Public inputs for counterexamples and diagnosis, with the fewest empty squares first.

A mistake should look the same whatever its tie-breaking. So on these boards, each mistake in
wrong/ sees either one best square or only right ones. Where that cannot be (after a win, or
when a win with the ninth mark ties with a draw) the tie is between two squares, and for the
ninth mark always between 2 and 6. Then a first-best and a last-best program cover every order.
"""

from collections.abc import Iterator

from perfect import answers

BOARDS = """
    OXOXOXXOX OXXXXOXOO XOXXOOOXX
    .OXXOOXOX .OXXXOOXO .XOOOXXXO .XOXOOOXX O.XXOOXXO OOO.XXXOX OXXOXXO.O XOXXX.OOO XXOOOOXX.
    XXOOOXX.O XXOOXOX.O
    ..OOXOXXX .O.XOXXXO .O.XXXOOX .X.XOXOOX .XOOXO.XX O.OXX.XOX O.XO.XXXO O.XXOXOX. OOXX.XO.X
    OX.XOO.XX OX.XOX.OX OXX.XOO.X X..OOXXOX X.XXOXO.O XO.OXXO.X XO.OXXXO. XO.XO.XXO XO.XOO.XX
    XO.XOX.XO XOOO.X.XX XOX.XXO.O XOXOO.XX. XOXOXOX.. XX.OOX.OX XX.OOX.XO XXOXOX.O. XXX..OXOO
    ..OXO.XOX .OXXO.O.X O.O.XXXO. O.OX.OX.X O.X.OO.XX OX..OXOX. X..O.OXXO X.O.X.XOO X.XOO..XO
    XOX.OXO.. XX.OO.X.O
    O....XXXO O.X..X.XO O.X.O..XX OX.X..X.O OXXX....O X.OX..OX. XO.O.X..X
    ...XXOO.. ..X...OXO .O.X.O.X. .XO..O..X .XO.X..O. O..X...OX O..XOX... O..XXO... OOX...X..
    OOXX..... OX..O..X. OX..X..O. OXO.....X OXO...X.. X..O.XO.. X.O..O..X X.O..X..O XOO....X.
    X...X..O. X.XO.....
"""


def calls() -> Iterator[tuple[str, list[int | None]]]:
    for board in BOARDS.split():
        yield f"best_move({board!r})", answers(board)
