"""Turns whatever a student handed in into a `Submission` that a host can load.

The input may be a file, a notebook, a folder or an archive. Nothing here runs the student's code.
Start with `intake.py`, which has the steps in order. `routing.py` finds out which exercises a
student's files answer, and `answers.py` reads their answers to a lesson's questions.
"""
