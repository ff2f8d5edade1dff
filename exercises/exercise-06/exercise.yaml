format: 1
title: Alpha-beta pruning
points: 10
task: |
  Minimax reads every leaf, yet many cannot change the result. Alpha-beta skips those.

  Write `alphabeta(node, is_max, evaluate)`. It returns the minimax value of a tree, with MAX
  to move if `is_max`. A node is a non-empty list of nodes, or a leaf. A leaf is a string, its
  label, and `evaluate(label)` gives its value for MAX: any whole number, however large. The
  same label may have another value in another call.

  Half of the points are for the right value. The other half are for also reading no more
  leaves than textbook alpha-beta does. Reading a leaf again costs nothing. Take the children
  from left to right, and cut off as soon as alpha >= beta, so on equality too.

java:
  - static double alphabeta(Node node, boolean isMax, ToDoubleFunction<String> evaluate)

examples:
  - call: "alphabeta([['a', 'b'], ['c', 'd']], True, {'a': 3, 'b': 5, 'c': 2, 'd': 9}.get)"
    returns: 3
    weight: 0.5
  - call: "alphabeta([['a', 'b'], ['c', 'd']], False, {'a': 3, 'b': 4, 'c': 6, 'd': 1}.get)"
    returns: 4
    at_most: {leaves: 3}
    weight: 0.5

drawings:
  - function: alphabeta
    kind: pruned-tree

hints:
  - Start from minimax, and add two parameters, alpha and beta. Give them defaults, or use a helper.
  - Alpha is the most that MAX is sure of so far, and beta the least that MIN is sure of.
  - After each child, update the mover's bound. Once the two bounds meet, stop the loop.
  - Pass both bounds to every child, so that a cut-off can use what was found far above.

questions:
  - id: bounds
    kind: match
    ask: Match each term to its meaning.
    terms: [Alpha, Beta, Cut-off]
    choices:
      - Skipping the rest of a node's children
      - The most that MAX is sure of
      - The least that MIN is sure of
    practice: true
  - id: skipped-leaf
    kind: short
    ask: MAX moves in `[[4, 6], [1, 9]]`. Which leaf does alpha-beta not read?
    practice: true
  - id: same-value
    kind: choice
    ask: How does alpha-beta's value at the root compare with that of minimax?
    choices: [It is close but may differ, It is always the same, It is the same only on sorted trees]
    practice: true
