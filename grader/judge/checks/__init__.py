"""Runs each kind of check on a loaded program.

The kinds are rules on how the code is written, examples from exercise.yaml, tests, and matches
against a built-in player. Start reading at `running.py`.
"""
