format: 1
title: Iterative deepening
points: 10
task: |
  How deep can you afford to search? Iterative deepening finds out by trying.

  Write `deepen(game, state, budget)`, for any `Game` from `grader.games`. It returns a move for
  the player to move, in a game that is not over. Search to depth 1, then 2, 3 and so on, and
  return the best move of the last depth that you finished. Throw an unfinished search away.
  A search uses `game.evaluate(state)` at depth 0 and where there are no moves. That value is
  for MAX, and a quicker win counts no more. The players take turns. Of equal moves, any will do.

  You may call `game.evaluate` at most `budget` times, over all depths together. Every call
  counts, even a repeated one or one in a `print`. The budget always covers depth 1, and a depth
  that takes its very last call is finished.

  Stop too when the depth limit cut no line of a search short, since the game is then solved.
  Noticing that one depth late is fine, but spending a large budget on a small game is not.

  Plain minimax is enough. Alpha-beta is as welcome, with or without reordering moves, caching
  values or stopping at a proven win, and may finish more depths. So the best move of any depth
  is accepted, from the last that plain minimax is sure to finish to the deepest that a pruning
  program could.

examples:
  - call: "deepen(Graph({'A': 'bcd', 'b': 'E', 'c': 'F', 'd': 'G'}, {'A': 0, 'b': 2, 'c': 4, 'd': 7, 'E': 3, 'F': 8, 'G': 1}.get), 'A', 5)"
    returns: 'd'
    at_most: {budget: 5}
    weight: 0.5
  - call: "deepen(Graph({'A': 'bcd', 'b': 'E', 'c': 'F', 'd': 'G'}, {'A': 0, 'b': 2, 'c': 4, 'd': 7, 'E': 3, 'F': 8, 'G': 1}.get), 'A', 6)"
    returns: 'c'
    at_most: {budget: 6}
    weight: 0.5

drawings:
  - function: deepen
    kind: game
    answer: move

limits:
  cpu_seconds: 1

hints:
  - Start with a function that gives the best move for one depth, and call it in a loop.
  - Count in the one place that calls game.evaluate, and check the count before the call.
  - An exception of your own is the easiest way out of a search that has no budget left. Change the move that you will return only once a depth is complete.
  - Clear a flag before each depth, and set it where the depth is 0 but there are still moves. If it stays clear, the game is solved.

play:
  - game: ConnectFour()
    call: deepen($game, $state, 5000)
  - game: TicTacToe()
    call: deepen($game, $state, 20000)

questions:
  - id: interrupted
    kind: choice
    ask: The budget runs out in the middle of depth 5. Which move is played?
    choices:
      - The best so far at depth 5
      - The best at depth 4
      - The best at depth 1
    practice: true
  - id: finished
    kind: short
    ask: Depths 1, 2 and 3 cost 3, 9 and 27 calls. Which is the last depth finished on a budget of
      30?
    practice: true
  - id: waste
    kind: choice
    ask: With 7 moves in each position, how much do the earlier depths add to the last?
    choices:
      - About a sixth
      - About as much again
      - About 7 times as much
    practice: true
