"""Grades a class: a download in, marks and reports out. `run.py` shows the steps in order."""
