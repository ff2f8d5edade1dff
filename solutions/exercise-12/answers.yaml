format: 1
answers:
  - id: expected
    accept:
      - '5'
      - '5.0'
      - five
    why: It is 0.25 * 8 + 0.75 * 4.
  - id: weights
    accept: '*'
    why: Each value is multiplied by its probability. These add up to 1, so nothing is divided afterwards.
  - id: size
    accept: Yes, because an average depends on their size
    why: Even an unlikely outcome outweighs the rest if it is large enough.
