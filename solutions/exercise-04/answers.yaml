format: 1
answers:
  - id: max-by-min
    accept: "-7 7"
    why: The lower of -3 and -7 is -7. Negated, that is 7, which is max(3, 7).
  - id: leaf-for-min
    accept: ["-5", minus 5, minus five]
    why: The leaf is worth 5 to MAX. The result is for the side to move, and that is MIN.
  - id: history
    accept:
      - Proved the minimax theorem, in 1928
      - Described chess machines, in the 1950s
      - Analysed alpha-beta pruning, in 1975
    why: The theory came first, then the machines, and then the study of what the search costs.
  - id: at-once
    accept: Players may choose their moves at random
    why: Think of rock, paper, scissors. Any fixed choice can be beaten, but a mixed strategy cannot.
