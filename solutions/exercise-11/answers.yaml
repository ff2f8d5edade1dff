format: 1
answers:
  - id: interrupted
    accept: The best at depth 4
    why: Depth 5 has not seen all the moves. Depth 4 is the last that did.
  - id: finished
    accept:
      - '2'
      - two
      - depth 2
    why: The budget is for all depths together, and 3 + 9 + 27 is 39.
  - id: waste
    accept: About a sixth
    why: Each depth costs a seventh of the next, and 1/7 + 1/49 + ... is 1/6.
