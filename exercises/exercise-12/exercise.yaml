format: 1
title: Games of chance
points: 10
task: |
  Where dice are rolled or cards are drawn, nobody chooses what happens next. Such a position
  is worth its expected value: the average of the outcomes, each weighted by its probability.

  Write `expectiminimax(node)`. It returns the value of a tree for MAX. A node is one of:

  - a number, which is a leaf: an int or a float, of any sign and size
  - `("max", [node, ...])`, where MAX chooses
  - `("min", [node, ...])`, where MIN chooses
  - `("chance", [(probability, node), ...])`, where the probabilities add up to 1

  No list is empty. Any kind of node may be the root, or follow any other, so a player may move
  twice in a row. Do not round your answer. The tiny errors of floats are allowed for.

examples:
  - call: "expectiminimax(('chance', [(0.25, 8), (0.75, 2)]))"
    returns: 3.5
    weight: 0.5
  - call: "expectiminimax(('max', [4, ('chance', [(0.75, ('min', [9, 6])), (0.25, 2)])]))"
    returns: 5.0
    weight: 0.5

drawings:
  - function: expectiminimax
    kind: chance-tree

hints:
  - Start from minimax. A node now says whose it is, so you need no `is_max`.
  - A node that is not a tuple is a leaf. Unpack any other with `kind, children = node`.
  - A chance node's children are pairs. Search the node in each pair, as you would any other.
  - Multiply the value of each outcome by its probability, and add up the products.

limits:
  cpu_seconds: 1
  total_seconds: 8

questions:
  - id: expected
    kind: short
    ask: What is `("chance", [(0.25, 8), (0.75, 4)])` worth?
    practice: true
  - id: weights
    kind: blank
    ask: Which operator is missing?
    code: |
      total += probability ____ value
    practice: true
  - id: size
    kind: choice
    ask: The largest leaf is made ten times larger. Can the best move change?
    choices:
      - No, because the order of the leaves is the same
      - Yes, because an average depends on their size
    practice: true
