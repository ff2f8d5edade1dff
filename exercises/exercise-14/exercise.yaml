format: 1
title: Connect Four endgames
points: 10
task: |
  Connect Four has seven columns and six rows. X starts, and the players take turns to drop a
  disc into a column that is not full. The first with four in a row, a column or a diagonal
  wins. If the board fills up without that, the game is drawn.

  Write `solve(moves)`. `moves` is the game so far: a string of columns, from 1 on the left to
  7 on the right. It is 29 to 41 moves long, and the game is not over. Return 1 if the player
  to move wins with best play on both sides, 0 for a draw, and -1 for a loss. Return just these
  numbers, however soon the game ends.

  Search to the end of the game. Only the answer is graded: plain alpha-beta is fast enough,
  with the columns in any order. Use `ConnectFour` from `grader.games`, as the starter shows,
  or write a board of your own.

examples:
  - call: "solve('333121667327222714334412666611545457')"
    returns: 1
    weight: 0.5
  - call: "solve('3577361611727771335115553226635424224')"
    returns: -1
    weight: 0.5

drawings:
  - function: solve
    kind: board
    game: ConnectFour

hints:
  - Play the moves on a board and print it. Then write the search as a function of its own.
  - The search is negamax. A child's value is for the other player.
  - If the last move made four, the player to move has lost, even if the board is now full.
  - To prune, give each child the window (-beta, -alpha), and stop once alpha >= beta.

limits:
  cpu_seconds: 4
  total_seconds: 16

play:
  # X is to move, and exactly one move wins.
  - game: ConnectFour()
    start: [4, 4, 7, 3, 6, 5, 2, 5, 5, 2, 3, 2, 2, 4, 4, 6, 7, 6, 7, 7, 6, 7, 5, 5, 5, 6, 4, 1, 1, 7]
    call: solve($moves)
    gives: value

questions:
  - id: window
    kind: blank
    ask: This is the child's window, in negamax form. What is missing?
    code: |
      child_alpha, child_beta = -beta, ____
    practice: true
  - id: just-lost
    kind: short
    ask: The last move made four and filled the board. What is the value for the player to move?
    practice: true
  - id: narrow
    kind: choice
    ask: Why may the search start with the window (-1, 1)?
    choices:
      - No value lies outside it
      - Draws are rare
      - The first player always wins
    practice: true
