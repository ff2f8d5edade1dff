"""Reads courses, exercises and submissions from disk. Nothing in this package runs their code.

A course is a folder with `exercises/ID/` (public) and `solutions/ID/` (private) for each exercise.
Start with `exercise.py`, and then `model.py`, which lists the keys of `exercise.yaml`.
`submissions/` turns a student's files into a `Submission`. `languages/` knows Python and Java.
"""
