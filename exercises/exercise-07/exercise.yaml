format: 1
title: The best move in tic-tac-toe
points: 10
task: |
  A board is a string of nine characters, row by row: `X`, `O`, or `.` for an empty square.
  The squares are numbered 0 to 8. X starts, so the marks tell you who is to move. Three in a
  row, a column or a diagonal win. A full board without such a line is a draw.

  Write `best_move(board)`, for any board that can come up in a game, the empty one included.
  It returns the number of a best square for the player to move: one that keeps a forced win
  if there is one, else a draw if there is one, else any empty square. A slow win is as good
  as a quick one. Once the game is over, because someone has won or the board is full, it
  returns None.

  Plain minimax is fast enough.

java:
  - static Integer bestMove(String board)

examples:
  - call: best_move("O.OX.OX.X")
    returns: 7
    weight: 0.25
  - call: best_move("XXOXOX.O.")
    returns: 6
    weight: 0.25
  - call: best_move("...OXX.O.")
    any_of: [2, 8]
    weight: 0.25
  - call: best_move("XXX..OXOO")
    returns: None
    weight: 0.25

drawings:
  - function: best_move
    kind: board
    answer: move

hints:
  - Start with two helpers. One says who has won, and one says whose turn it is.
  - Then write minimax for a board. Let a win for X be 1, a win for O -1, and a draw 0.
  - Try each empty square, and keep the square itself. X wants the highest value, O the lowest.
  - The ninth mark can complete a line, and square 0 is a move like any other.

# A program that always loops has spent total_seconds before the two checks with longer limits.
limits:
  cpu_seconds: 2
  total_seconds: 20

play:
  - game: TicTacToe()
    call: best_move($state)

questions:
  - id: to-move
    kind: short
    ask: Who is to move on the board `XO..X....`?
    practice: true
  - id: test-first
    kind: choice
    ask: The board is full. What must a program test before it calls that a draw?
    choices:
      - Whether the last mark completed a line
      - Whose turn it is
      - Nothing
    practice: true
  - id: square-zero
    kind: predict
    ask: What does this print?
    code: |
      move = 0
      print("a move" if move else "no move")
    practice: true
