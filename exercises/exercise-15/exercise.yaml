format: 1
title: Your own Connect Four player
points: 10
task: |
  A search is only as good as its guesses. Write `evaluate(state)` for Connect Four. It returns a
  number: the better X stands, the higher, whoever is to move. The scale is yours. The same state
  must always get the same number.

  A state is the six rows from top to bottom, with "/" between them, as `ConnectFour` from
  `grader.games` has it. Our alpha-beta search looks two moves ahead, and asks your function about
  the states that it ends in. It sees wins and draws by itself, so you get no finished game. For
  one move it asks about 49 states at most, and those may take half a second together.

  There is no one right answer. Most of the points come from matches against three of our own
  players. Each game starts with four random moves, and is played with both colours. A match ends
  when one side is far enough ahead. A smaller lead earns its share of the points, and an error or
  a time-out loses the match. All matches together have 120 seconds, for a thousand moves or more:
  a match that is still going on by then earns the share of its lead.

  | Against | Who | Lead needed | In at most | Points |
  |---|---|---|---|---|
  | random | Plays any legal move | 8 | 30 games | 1 |
  | careful | The same search, with no guess at all | 12 | 60 games | 2.5 |
  | standard | The same search, with the game's own `evaluate` | 20 | 180 games | 5 |

examples:
  - doctest: |
      >>> from grader.games import ConnectFour
      >>> x_in_the_middle = ConnectFour().after("41475")
      >>> o_in_the_middle = ConnectFour().after("14747")
      >>> evaluate(x_in_the_middle) > evaluate(o_in_the_middle)
      True
    weight: 0.5

hints:
  - A game is won with four cells in a line. List all 69 such lines once, outside your function.
  - A line that has discs of both players is dead. Any other is worth something to whoever has discs in it.
  - Three discs in a line are worth much more than three lines with one disc. Try 1, 4 and 9.
  - Add up X's lines, and subtract O's. Then replay a lost game, and ask what your function failed to see.

limits:
  cpu_seconds: 0.5
  total_seconds: 120

# A function that plays badly has no one line that is at fault.
suspect_lines: false

play:
  - game: ConnectFour()
    call: evaluate($state)
    gives: evaluation

ladder:
  - against: random
    lead: 8
    games: 30
    weight: 1
  - against: careful
    lead: 12
    games: 60
    weight: 2.5
    hint: This player guesses nothing. Any guess that knows good cells from bad ones beats it.
  - against: standard
    lead: 20
    games: 180
    weight: 5
    hint: >-
      This player scores each disc by itself. To beat it, score what discs do together: the lines of
      four that are still open, in all four directions, for both players, and fuller ones much higher.

questions:
  - id: dead-line
    kind: choice
    ask: A line of four cells holds `XXO.`. Who can still win with it?
    choices: [X, O, Either player, Nobody]
    practice: true
  - id: rows
    kind: short
    ask: How many horizontal lines of four cells does a board of 7 columns and 6 rows have?
    practice: true
  - id: scale
    kind: choice
    ask: You double every number that your function returns. How does it play now?
    choices: [More boldly, More carefully, Just the same]
    practice: true
  - id: column
    kind: predict
    ask: What does this print?
    code: |
      rows = "..X/.OX/XOO".split("/")
      print("".join(row[2] for row in rows))
    practice: true
