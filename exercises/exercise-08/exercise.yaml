format: 1
title: Depth-limited search
points: 10
task: |
  Most games are too large to search to the end. So look a few moves ahead, and guess from there.

  `game` is any `Game` from `grader.games`: the starter lists its methods. The players take
  turns, either may be to move in `state`, and a win comes on the winner's own move. A state of
  the same name may have another value in another game.

  Write `search(game, state, depth)`. It returns the minimax value for MAX, looking `depth`
  moves ahead. A move by either player counts as one, and `depth` is 0 to 20. A state that is
  reached p moves after `state` is worth:

  - WIN - p if MAX has won, and p - WIN if MIN has won, even at the depth limit. So a quicker
    win beats a slower one, and a slower loss beats a quicker one. WIN is 1000.
  - Otherwise `game.evaluate` of it, if it has no moves or p equals `depth`. That is a value
    for MAX, from -500 to 500, and it need not be 0 when the game is over.

  Write `choose_move(game, state, depth)` too. It returns any legal move that achieves that
  value for the player to move. There, `depth` is at least 1 and the game is not over.

  Six points are for `search`, and four for `choose_move`. Plain minimax is fast enough.

examples:
  - call: "search(Graph({'A': 'bc', 'b': 'D'}, {'A': 1, 'b': 6, 'c': 4, 'D': 2}.get), 'A', 1)"
    returns: 6
    weight: 0.25
  - call: "search(TicTacToe(), 'XX.OO.X..', 2)"
    returns: -999
    weight: 0.25
  - call: "choose_move(Nim(6), (6, 1), 3)"
    returns: 2
    weight: 0.25
  - call: "choose_move(TicTacToe(), 'XX..O....', 2)"
    returns: 2
    weight: 0.25

drawings:
  - function: search
    kind: game
  - function: choose_move
    kind: game
    answer: move

hints:
  - Start from minimax. Ask the game for the moves, the next states and whose turn it is.
  - Keep two counts as you go down, the moves that are left and the moves made so far.
  - There are three reasons to stop. Someone has won, there are no moves, or no depth is left.
  - Test for a win first. In choose_move, the move that you are trying is one of the `depth`.

play:
  - game: TicTacToe()
    call: choose_move($game, $state, 6)
    shows: search($game, $state, 5)
  - game: Nim(15)
    call: choose_move($game, $state, 8)
    shows: search($game, $state, 7)
  - game: ConnectFour()
    call: choose_move($game, $state, 4)
    shows: search($game, $state, 3)

questions:
  - id: win-in-three
    kind: short
    ask: MAX wins 3 moves from now. What is that worth?
    practice: true
  - id: whose-guess
    kind: choice
    ask: It is MIN's turn, and `game.evaluate(state)` is 40. Who seems to be ahead?
    choices:
      - MIN
      - MAX
      - It depends on the depth
    practice: true
  - id: terms
    kind: match
    ask: Match each term to its meaning.
    terms:
      - Depth
      - Evaluation
      - Horizon effect
    choices:
      - Missing what lies just past the limit
      - How many moves a search looks ahead
      - A guess at the value of a state
    practice: true
