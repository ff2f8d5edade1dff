format: 1
title: Monte Carlo tree search
points: 10
task: |
  Where no good evaluation is known, play many games to the end and see who wins. Monte Carlo
  tree search spends those playouts on the moves that look best so far. Write it in three steps.

  1. `ucb(total, visits, parent_visits, c)` scores a child that has earned `total` in `visits`
     playouts: total / visits + c * sqrt(ln(parent_visits) / visits). A child with no visits
     scores infinity, whatever its parent has.

  2. `back_up(path, winner)` records one playout, and returns the path. Each node of the path is
     a dictionary with "mover", the player whose move led to it, "total" and "visits". Every
     node gets one more visit. Its total grows by 1 if its mover won, by 0.5 for a draw (`winner`
     is 0), and not at all for a loss.

  3. `mcts(game, state, playouts, playout)` returns the best move for the player to move, in a
     game that is not over. `playout(state)` plays one game to its end, and gives the winner. Use
     it in place of playouts of your own, at most `playouts` times. Each time: go down by the
     highest `ucb` with c = 1.4, add to the tree, play out, and back up. Then choose the move that
     was visited most. Every position that is tested has a clearly best move. The checks also
     look at where your playouts start, so another kind of search does not earn these points.

examples:
  - call: ucb(3, 4, 10, 1.4)
    returns: 1.8121989905696025
    weight: 0.25
  - call: "back_up([{'mover': -1, 'total': 2, 'visits': 5}, {'mover': 1, 'total': 1, 'visits': 2}], 1)"
    returns: [{mover: -1, total: 2, visits: 6}, {mover: 1, total: 2, visits: 3}]
    weight: 0.25
  - call: "mcts(Graph({'A': 'bc'}, None, {'b': -1, 'c': 1}), 'A', 20, {'A': 0, 'b': -1, 'c': 1}.get)"
    returns: c
    at_most: {budget: 20}
    weight: 0.5

hints:
  - Write ucb and back_up first. They earn points by themselves, and mcts is built from them.
  - Let a node be a dictionary that also holds its state, its move and its list of children.
  - Keep the nodes that you pass on the way down in a list. That is the path to back up.
  - A node's total is its mover's, so at every level the highest ucb is best for whoever chooses.

play:
  - game: TicTacToe()
    call: mcts($game, $state, 1000, $playout)
  - game: ConnectFour()
    call: mcts($game, $state, 1000, $playout)
  - game: Nim(10)
    call: mcts($game, $state, 1000, $playout)

questions:
  - id: steps
    kind: match
    ask: Match each step to what it does.
    terms:
      - Select
      - Expand
      - Play out
      - Back up
    choices:
      - Finish the game at random
      - Add the result to each node on the path
      - Go down by the highest UCB
      - Add to the tree
    practice: true
  - id: bonus
    kind: choice
    ask: A child is passed over while its siblings are visited. What happens to its UCB?
    choices:
      - It falls
      - It stays the same
      - It rises
    practice: true
  - id: credit
    kind: short
    ask: MIN wins a playout. How much is added to the total of a node whose mover is MAX?
    practice: true
