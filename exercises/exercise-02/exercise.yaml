format: 1
title: Negamax for Nim
points: 10
task: |
  Two players share a pile of sticks. In turn, each takes 1, 2 or 3 of them, but never more
  than there are. Whoever takes the last stick wins.

  Write `negamax(sticks)`. It returns +1 if the player to move can force a win, and -1 if
  not. With 0 sticks the other player has just won, so the answer is -1. A pile has at
  most 18 sticks.

java:
  - static int negamax(int sticks)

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

play:
  - game: Nim(13)
    call: negamax($sticks)
    gives: value

questions:
  - id: first-eight
    kind: predict
    ask: With a right `negamax`, which eight lines does this print?
    code: |
      from solution import negamax

      for sticks in range(1, 9):
          print(f"sticks {sticks}:", "win" if negamax(sticks) == 1 else "lose")
    practice: true
  - id: zero-sum
    kind: choice
    ask: What must be true of a game for negamax to work?
    choices:
      - It can never end in a draw
      - Whatever one player gains, the other loses
      - Each position has the same number of moves
    practice: true
  - id: empty-pile
    kind: blank
    ask: What is the empty pile worth to the player to move?
    code: |
      if sticks == 0:
          return ____
    practice: true
  - id: growth
    kind: choice
    ask: One more stick is added to a large pile. How many games are there now?
    choices: [About 1.84 times as many, Exactly 3 times as many, Three more]
    practice: true
  - id: frames
    kind: choice
    ask: Many calls of `negamax` are open at once. Why do they not mix up their `sticks`?
    choices:
      - The whole tree is built before the search starts
      - The calls run at the same time, on different cores
      - Each call has its own frame on the call stack
    practice: true
