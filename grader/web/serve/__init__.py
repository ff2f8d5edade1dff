"""`grade serve`: shows a student the course in a browser, next to their own editor.

Start reading at `live_workspace.py`, which watches the student's files and grades them at each
save. `pages.py` has the routes, and `jobs.py` has the work that runs in subprocesses.
"""
