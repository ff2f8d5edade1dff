format: 1
answers:
  - id: window
    accept: -alpha
    why: What you are sure of is the most that the opponent can hope for.
  - id: just-lost
    accept:
      - '-1'
      - minus 1
      - minus one
    why: The four belongs to the other player, and a win comes before a full board.
  - id: narrow
    accept: No value lies outside it
    why: Once a move is known to win, no other can be better, so the rest are cut off.
