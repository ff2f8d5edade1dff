format: 1
answers:
  - id: max-wants
    accept: The child with the highest value
    why: A child's value already allows for MIN's best reply. The highest leaf may be one that MIN never allows.
  - id: max-branch
    accept: max
    why: Where MAX moves, a node is worth as much as its best child.
  - id: terms
    accept:
      - Wants a high score
      - Wants a low score
      - A finished game, with its score
      - Every way that the game can go
    why: The players differ only in what they want. The leaves are the ends of the tree.
  - id: two-levels
    accept: "4"
    why: MIN would take 4 from the first list and 1 from the second. MAX prefers the 4.
  - id: cost
    accept: O(b^d)
    why: Each of the d levels multiplies the number of nodes by b, and minimax visits them all.
