format: 1
title: A transposition table
points: 10
task: |
  Different orders of moves often lead to the same position. A table saves searching it again.

  Write `table_search(game, state, depth)`, for any `Game` from `grader.games`. It returns the
  value that plain minimax gives, `depth` moves ahead. The value is for MAX, whoever is to move,
  and the players take turns. Call `game.evaluate(state)` at depth 0 and where there are no
  moves, and nowhere else. Use its value as it is: a quicker win counts no more.

  Search with alpha-beta. Take the moves in the order given, and cut off as soon as
  alpha >= beta. Keep a table of what each search of a position showed: its exact value, or
  only a lower or an upper bound. An entry serves only the same state with the same depth left,
  since a deeper search gives another value. Nothing may carry over from one call of
  `table_search` to the next.

  Six points are for the right value. One is for also pruning, counted in different states
  evaluated. Two are for not searching a position again when its exact value or a bound settles
  it: that is counted in calls of `game.evaluate`, and one deep game is too slow without bounds.
  Both counts leave room for any usual kind of table. The last point is for Nim with up to 60
  sticks, searched to the end, which is too slow without one.

examples:
  - call: "table_search(Graph({'P': 'qr', 'q': 'ST', 'r': 'T'}, {'P': 0, 'q': 1, 'r': 2, 'S': 3, 'T': 5}.get), 'P', 2)"
    returns: 5
    weight: 0.5
  - call: "table_search(TicTacToe(), 'X........', 2)"
    returns: 1
    weight: 0.5

drawings:
  - function: table_search
    kind: game

limits:
  cpu_seconds: 0.5

hints:
  - Start from depth-limited alpha-beta in a function of its own, and make a new dictionary for it in each call.
  - The key is the state together with the depth that is left.
  - Compare the result with the window that the search began with. At or below alpha it is an upper bound, at or above beta a lower bound, and between them exact.
  - Return a stored value if it is exact, a lower bound that is at least beta, or an upper bound that is at most alpha. Otherwise search again.

play:
  - game: TicTacToe()
    call: table_search($game, $state, 8)
    gives: max-value
  - game: ConnectFour()
    call: table_search($game, $state, 4)
    gives: max-value

questions:
  - id: bounds
    kind: match
    ask: A search of a MAX node began with the window (3, 8). What does each result show?
    terms:
      - It gives 2
      - It gives 5
      - It gives 9
    choices:
      - A lower bound
      - An upper bound
      - The exact value
    practice: true
  - id: reuse
    kind: choice
    ask: The table says that a value is at least 6. With which window does that settle the node?
    choices:
      - (2, 5)
      - (2, 9)
      - (7, 9)
    practice: true
  - id: key
    kind: short
    ask: What goes into the key beside the state?
    practice: true
