format: 1
answers:
  - id: first-eight
    accept: |
      sticks 1: win
      sticks 2: win
      sticks 3: win
      sticks 4: lose
      sticks 5: win
      sticks 6: win
      sticks 7: win
      sticks 8: lose
    why: From 1, 2 or 3 you take them all. From 4 you must leave one of those. From 5, 6 or 7 you can leave 4, and from 8 you cannot.
  - id: zero-sum
    accept: Whatever one player gains, the other loses
    why: Only then is the opponent's value, negated, your own.
  - id: empty-pile
    accept: ["-1", "(-1)"]
    why: The other player has just taken the last stick.
  - id: growth
    accept: About 1.84 times as many
    why: 3 is an upper bound. Taking 2 or 3 shortens the game, so the tree grows more slowly.
  - id: frames
    accept: Each call has its own frame on the call stack
    why: A frame holds one call's variables until it returns. Python and the JVM both work this way.
