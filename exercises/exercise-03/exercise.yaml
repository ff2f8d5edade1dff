format: 1
title: The best move in Nim
points: 10
task: |
  Two players share a pile of sticks. In turn, each takes 1, 2 or 3 of them, but never more
  than there are. Whoever takes the last stick wins.

  Write `best_move(sticks)`, for a pile of 1 to 18 sticks. It returns how many to take. If
  the player to move can force a win, the move must keep that win. If not, any legal move
  is right.

java:
  - static int bestMove(int sticks)

examples:
  - call: best_move(6)
    returns: 2
    weight: 0.5
  - call: best_move(4)
    any_of: [1, 2, 3]
    weight: 0.5

drawings:
  - function: best_move
    kind: sticks

hints:
  - First write a helper that says whether a pile is won or lost for the player to move.
  - Try each legal move. A good one leaves a pile that is lost for the opponent.
  - If no move is good, you must still return one that is legal.

# A plain search of 18 sticks visits about 80,000 positions, and may print at each.
limits:
  cpu_seconds: 3

play:
  - game: Nim(15)
    call: best_move($sticks)

questions:
  - id: from-six
    kind: short
    ask: You face 6 sticks. How many do you take? Think of your reason before you answer.
    practice: true
  - id: good-move
    kind: blank
    ask: "`negamax` gives +1 or -1 for the player to move. Which result makes `take` a winning move?"
    code: |
      if negamax(sticks - take) == ____:
          print("taking", take, "wins")
    practice: true
  - id: lost-pile
    kind: choice
    ask: What should `best_move(8)` return?
    choices: [Any legal move, "0", None, "-1"]
    practice: true
