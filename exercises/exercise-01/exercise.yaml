format: 1
title: Minimax
points: 10
task: |
  Write `minimax(node, is_max)`, which returns the value of a game tree.

  A node is an integer (a leaf: the score of a finished game) or a non-empty list of nodes
  (the moves on offer). The players take turns. MAX picks the move with the highest value,
  MIN the one with the lowest, and `is_max` says whether MAX moves at `node`.

  Trees may have any depth and width, and need not be even. Leaves may be negative, zero
  or very large.

  One point is for the file as a script: run on its own, it prints the value of
  `[[3, 5], [2, 9]]` with MAX to move, on a line of its own.

java:
  - static double minimax(Node node, boolean isMax)

examples:
  - call: minimax([[3, 5], [2, 9]], True)
    returns: 3
    weight: 0.5
  - call: minimax([[3, 5], [2, 9]], False)
    returns: 5
    weight: 0.5
  - prints: ["3", "3.0"]
    weight: 1

drawings:
  - function: minimax
    kind: tree

hints:
  - A leaf is its own value, and `isinstance(node, list)` tells a leaf from a list.
  - For a list, find the value of every child first. Whose turn is it in a child?
  - Once you have the children's values, the player to move picks the one they like best.

questions:
  - id: max-wants
    kind: choice
    ask: It is the max player's turn. Which child does MAX want?
    choices:
      - The child that has the highest leaf somewhere below it
      - The child with the highest value
      - The child with the lowest value
    practice: true
  - id: max-branch
    kind: blank
    ask: "`values` holds the values of a node's children. What is missing from MAX's branch?"
    code: |
      if is_max:
          return ____(values)
    practice: true
  - id: terms
    kind: match
    ask: Match each term to its meaning.
    terms: [Max player, Min player, Leaf, Game tree]
    choices:
      - A finished game, with its score
      - Wants a low score
      - Every way that the game can go
      - Wants a high score
    practice: true
  - id: two-levels
    kind: predict
    ask: What does this print?
    code: print(max(min([4, 6]), min([8, 1])))
    practice: true
  - id: cost
    kind: choice
    ask: A game has b moves in each position, and lasts d moves. How long does minimax take?
    choices: [O(b * d), O(d^b), O(b^d)]
    practice: true
