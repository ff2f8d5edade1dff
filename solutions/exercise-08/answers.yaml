format: 1
answers:
  - id: win-in-three
    accept:
      - '997'
      - WIN - 3
      - 1000 - 3
    why: It is WIN less one for each move, so a win in 1 would be better.
  - id: whose-guess
    accept: MAX
    why: The guess is always for MAX, whoever is to move.
  - id: terms
    accept:
      - How many moves a search looks ahead
      - A guess at the value of a state
      - Missing what lies just past the limit
    why: A search guesses at its depth limit, and can be wrong about what comes next.
