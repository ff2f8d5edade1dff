"""Packs exercises for use outside the course's folder.

`handout.py` builds the copy that students get. `gradescope.py` builds an autograder for Gradescope.
Both ask `course/privacy.py` which files they may include.
"""
