"""Collects and runs an exercise's hidden tests. There is one subclass of `Suite` for each way.

- `separate.py`: pytest runs in the judge. Start reading at `collecting.py`, then `runner.py`.
- `shared.py`: pytest runs in a shared host, together with the submission.
- `handout.py`: there are no hidden tests, and practice inputs take their place.
"""
