format: 1
answers:
  - id: memo-key
    accept: The sticks and the takes
    why: The answer depends on both. Whose turn it is does not matter, because both players have
      the same moves.
  - id: shared-default
    accept: 1 2
    why: A default value is made once, so every call shares the same dictionary.
  - id: piles
    accept:
      - '201'
      - 201 piles
    why: They are 0 to 200, and each is solved once.
