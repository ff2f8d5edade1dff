"""The teacher's own gradebook export: who is in it, and a copy with the marks filled in.

Each LMS is a module with a function `read`, which gives None for another's file.
`reading.py` lists them.
"""
