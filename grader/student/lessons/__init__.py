"""Reads an exercise's lesson, runs the code in it, and shows it as text or as a web page.

Start with `lesson.py`, which splits a `lesson.md` into prose, code and interactive demos.
`running.py` runs the code, and `demos.py` validates the JSON that sets up a demo. `pages.py`
renders lessons and traces (recorded runs of code) as HTML, and `site.py` writes a whole course's
pages into a folder. `call_tree.py` draws a trace for the terminal, and `generated.py` makes random
questions. The HTML, CSS and JavaScript are in `templates/`.
"""
