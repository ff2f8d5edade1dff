"""Finds which exercises a download is for, and which files answer each of them.

It does so for each *sender*: a student or team under whom the download files some work.

Start reading at `Sorter.sort` in `sorter.py`. It uses `choosing.py` to choose the attempt and the
files that count, and returns the types of `model.py`. `wrong_assignment.py` detects a download
that belongs to another assignment.
"""
