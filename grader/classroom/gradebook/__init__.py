"""Writes the marks into a copy of the LMS's gradebook.

Start reading at `columns.py`, which chooses the column for each exercise. `cells.py` then fills
those columns. The code that parses each LMS's file format is in `grader.lms`.
"""
