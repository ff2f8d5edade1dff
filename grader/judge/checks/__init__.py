"""Runs each kind of check on a loaded program: rules, examples, tests and matches.

Start reading at `running.py`.
"""
