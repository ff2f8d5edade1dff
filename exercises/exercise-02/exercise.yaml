format: 1
title: Negamax for Nim
points: 10
task: |
  Two players share a pile of sticks. In turn, each takes 1, 2 or 3 of them, but never more
  than there are. Whoever takes the last stick wins.

  Write `negamax(sticks)`. It returns +1 if the player to move can force a win, and -1 if
  not. With 0 sticks the other player has just won, so the answer is -1. A pile has at
  most 18 sticks.

examples:
  - call: negamax(1)
    returns: 1
    weight: 0.5
  - call: negamax(4)
    returns: -1
    weight: 0.5

drawings:
  - function: negamax
    kind: sticks

hints:
  - Start with the pile that ends the game. What is 0 sticks worth to the player to move?
  - After your move it is the opponent's turn, so `negamax` of the rest is their result.
  - What is good for them is bad for you. Turn each result round, then pick the best.

# A plain search of 18 sticks visits about 80,000 positions, and may print at each.
limits:
  cpu_seconds: 3
