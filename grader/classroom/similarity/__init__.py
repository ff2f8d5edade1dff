"""Measures how similar programs are from their text alone, to find possible copies.

Start reading at `pairs.py`, whose `compare` function does these steps:

1. `tokens.py` turns each file into statements, without the names, comments and layout.
2. `features.py` turns the statements into sets of features, such as short runs of tokens.
3. `scoring.py` scores each pair by the features that it shares. A rare feature counts for more.

`page.py` then shows a pair side by side.
"""
