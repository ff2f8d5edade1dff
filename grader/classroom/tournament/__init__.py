"""`grade tournament`: a class's programs play games against one another, and get ratings.

Start reading at `run.py`, which does these steps:

1. `entrants.py` finds each student's program, and adds the built-in bots.
2. `pairing.py` decides who plays whom. A *pairing* is two games with the sides swapped.
3. `playing.py` plays the games that are not stored yet. `referee.py` runs them inside a judge.
4. `standings.py` counts the results, and `rating.py` calculates the ratings.
5. `pages.py` writes the standings and the pages that replay the games.

`record.py` stores the players and the games, so that a later run can add to the same tournament.
"""
