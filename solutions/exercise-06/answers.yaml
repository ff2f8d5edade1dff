format: 1
answers:
  - id: bounds
    accept:
      - The most that MAX is sure of
      - The least that MIN is sure of
      - Skipping the rest of a node's children
    why: Alpha only rises and beta only falls. When they meet, there is a cut-off.
  - id: skipped-leaf
    accept: ["9", nine, the 9, the last]
    why: The first move is worth 4. After the 1, the second is worth at most 1, whatever follows.
  - id: same-value
    accept: It is always the same
    why: It skips only what cannot matter. The order of the moves changes the work, never the value.
