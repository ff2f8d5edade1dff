"""Reads Jupyter notebooks, and the master notebooks of nbgrader and Otter. No code is run here.

`cells.py` parses any notebook, and `commands.py` turns a cell's text into plain Python.

In a *notebook exercise*, the reference is a *master*: the teacher's notebook, which has the
solutions and the tests. Start reading at `plan.py`, which has what grading needs to know about one.

- `master.py` reads a master, through `nbgrader.py` or `otter.py`, and makes the starter from it.
- `layout.py` finds where the master's tests belong among a student's cells.
"""
