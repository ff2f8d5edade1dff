format: 1
title: Remembering positions
points: 10
task: |
  Two players share a pile of sticks. In turn, each takes one of the amounts in `takes`, but
  never more than there are. A player who cannot move loses, even if some sticks are left.

  Write `can_win(sticks, takes)`. It returns True if the player to move can force a win, and
  False if not. The pile has 0 to 200 sticks. `takes` is a tuple of one or more different
  positive whole numbers, in any order. It may lack 1, and may differ from call to call.

  Half of the points are for small piles. The other half are for large ones, where a plain
  search meets the same piles billions of times. Work each pile out once and remember the
  answer, so that a call takes well under half a second.

java:
  - static boolean canWin(int sticks, int[] takes)

examples:
  - call: can_win(4, (1, 2, 3))
    returns: False
    weight: 0.25
  - call: can_win(6, (2, 5))
    returns: True
    weight: 0.25
  - call: can_win(100, (1, 3, 4))
    returns: False
    weight: 0.5

drawings:
  - function: can_win
    kind: sticks

hints:
  - A pile is won if some legal move leaves a pile that is lost for the opponent.
  - Get small piles right first. Then count how often your search meets the same pile.
  - Keep a dictionary of the piles that are solved. Look there first, and store every answer.
  - An answer holds for one `takes` only. Put that in the key, or start a new memo for each call.

# A search with a memo takes milliseconds, even if it prints at every call.
limits:
  cpu_seconds: 0.5

play:
  - game: Nim(20, (1, 3, 4))
    call: can_win($sticks, (1, 3, 4))
    gives: value

questions:
  - id: memo-key
    kind: choice
    ask: One memo is kept across all calls of `can_win`. What must its key hold?
    choices:
      - The sticks
      - The sticks and the takes
      - The sticks and the depth of the search
    practice: true
  - id: shared-default
    kind: predict
    ask: What does this print?
    code: |
      def note(n, memo={}):
          memo[n] = True
          return len(memo)

      print(note(1), note(2))
    practice: true
  - id: piles
    kind: short
    ask: With a memo, how many different piles at most does a search from 200 sticks solve?
    practice: true
