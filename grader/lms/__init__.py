"""A class's download to its students and their attempts.

Each LMS is a module with a `SYSTEM` name and a function `read`, which gives an upload for
each entry that it recognises. `reading.py` lists them.
"""
