format: 1
answers:
  - id: to-move
    accept:
      - O
      - player O
    why: X has two marks and O has one, and X started.
  - id: test-first
    accept: Whether the last mark completed a line
    why: The ninth mark can win.
  - id: square-zero
    accept: no move
    why: 0 counts as false. To test for a missing move, write `move is None`.
