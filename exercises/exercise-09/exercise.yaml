format: 1
title: Move ordering
points: 10
task: |
  Alpha-beta prunes most when it tries the best move first. A cheap guess can suggest which.

  Write `ordered_search(game, state, depth, estimate)`. It returns the minimax value for MAX,
  looking `depth` moves ahead. `game` is any `Game` from `grader.games`. The players take turns,
  and either may be to move. A leaf is a state at depth 0 or with no moves, and it is worth
  `game.evaluate(state)`, from -WIN to WIN. Quick wins get no bonus here. A state of the same
  name may have another value in another call.

  `estimate(next_state)` is a rough guess for MAX, on a scale of its own, and costs nothing. Use
  it only to put moves in order. It may tie or be quite wrong, and must never change the value.

  Half of the points are for the right value. The other half are for also reading no more
  leaves than textbook alpha-beta does when it:

  - tries the moves in order of the estimate of the state that each leads to, highest first for
    MAX and lowest first for MIN;
  - does so at every level, including the last, where the moves lead to leaves;
  - cuts off as soon as alpha >= beta, so on equality too.

  Each state that you pass to `game.evaluate` counts as a leaf read, even if it is no leaf.
  Reading it again costs nothing. Where leaves are counted, no estimates of rival moves tie.
  With a perfect estimate, b moves in each state and depth d, you will read the Knuth-Moore
  minimum: b^ceil(d/2) + b^floor(d/2) - 1 leaves.

examples:
  - call: >-
      ordered_search(Graph({'A': 'bc'}, {'A': 1, 'b': 3, 'c': 7}.get), 'A', 1,
      {'A': 0, 'b': 20, 'c': 10}.get)
    returns: 7
    weight: 0.5
  - call: >-
      ordered_search(Graph({'A': 'bc', 'b': 'DE', 'c': 'FG'},
      {'A': 1, 'b': 3, 'c': 4, 'D': 8, 'E': 2, 'F': 5, 'G': 6}.get), 'A', 2,
      {'A': 0, 'b': 10, 'c': 20, 'D': 40, 'E': 10, 'F': 20, 'G': 30}.get)
    returns: 5
    at_most: {leaves: 3}
    weight: 0.5

drawings:
  - function: ordered_search
    kind: game

hints:
  - Start from alpha-beta with a depth limit. Get the values right before you order anything.
  - Make the list of next states first. Then sort it, and then loop over it.
  - "`sorted` takes a `key`, which is a function, and `reverse`, which is True or False."
  - The estimate is for MAX, so the direction of the sort depends on who is to move in `state`.

questions:
  - id: minimum
    kind: short
    ask: With 3 moves in each state, depth 4 and a perfect order, how many leaves are read?
    practice: true
  - id: bad-estimate
    kind: choice
    ask: The estimate is always wrong. What happens?
    choices:
      - The value is wrong
      - The search never ends
      - The value is right, but more leaves are read
    practice: true
  - id: for-min
    kind: predict
    ask: What does this print?
    code: |
      estimate = {"a": 5, "b": -2, "c": 1}
      print(*sorted("abc", key=estimate.get))
    practice: true
