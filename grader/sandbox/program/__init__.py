"""Loads a submission into a host and calls its functions. Nothing here imports pytest.

Start reading at `program.py`, which loads a submission, and `sessions.py`, which calls it one check
at a time. `link.py` is the connection to one host. `access.py` and `operators.py` keep a student's
code from reading a test's answers or faking a comparison.
"""
