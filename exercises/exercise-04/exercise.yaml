format: 1
title: From minimax to negamax
points: 10
task: |
  Minimax needs a branch for each player. Negamax needs one, because
  min(a, b) = -max(-a, -b).

  Write `min_via_max(a, b)`, which returns the smaller of two numbers by that rule. Only
  its result is graded.

  Then write `negamax(node, color)`. A node is an integer leaf or a non-empty list of
  nodes, and the players take turns. Leaves are scored for MAX. `color` is +1 when MAX is
  to move and -1 when MIN is. Return the tree's value for the side to move: its minimax
  value times `color`.

  Trees may have any depth and width, and need not be even. Leaves may be negative, zero
  or very large.

java:
  - static double minViaMax(double a, double b)
  - static double negamax(Node node, int color)

examples:
  - call: min_via_max(3, 7)
    returns: 3
    weight: 0.5
  - call: negamax([[3, 5], [2, 9]], 1)
    returns: 3
    weight: 0.25
  - call: negamax([[3, 5], [2, 9]], -1)
    returns: -5
    weight: 0.25

drawings:
  - function: negamax
    kind: tree
    players: [1, -1]

hints:
  - Negating two numbers swaps which of them is larger.
  - A leaf of 5 is worth 5 to MAX. What is it worth to MIN, and how does `color` help?
  - In a child the other side is to move, and the value that comes back is theirs.

questions:
  - id: max-by-min
    kind: predict
    ask: What does this print?
    code: print(min(-3, -7), -min(-3, -7))
    practice: true
  - id: leaf-for-min
    kind: short
    ask: What is `negamax(5, -1)`?
    practice: true
  - id: history
    kind: match
    ask: Who did what?
    terms: [Von Neumann, Shannon and Turing, Knuth and Moore]
    choices:
      - Described chess machines, in the 1950s
      - Analysed alpha-beta pruning, in 1975
      - Proved the minimax theorem, in 1928
    practice: true
  - id: at-once
    kind: choice
    ask: When both players move at the same time, what does the minimax theorem need?
    choices:
      - The game must have only two moves
      - Players may choose their moves at random
      - MAX must know what MIN will do
    practice: true
