format: 1
answers:
  - id: steps
    accept:
      - Go down by the highest UCB
      - Add to the tree
      - Finish the game at random
      - Add the result to each node on the path
    why: One round is these four, in this order.
  - id: bonus
    accept: It rises
    why: Its own visits stay as they are while its parent's grow. So it is tried again in the end.
  - id: credit
    accept:
      - '0'
      - '0.0'
      - zero
      - nothing
    why: A node counts its mover's wins. It still gets a visit.
