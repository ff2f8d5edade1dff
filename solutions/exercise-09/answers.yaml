format: 1
answers:
  - id: minimum
    accept:
      - '17'
      - 17 leaves
    why: It is 9 + 9 - 1, of the 81 that there are.
  - id: bad-estimate
    accept: The value is right, but more leaves are read
    why: Order decides only how much is cut off.
  - id: for-min
    accept: b c a
    why: '`sorted` puts the lowest first. That is the order for MIN, and MAX needs the reverse.'
