"""Reads the teacher's decisions from the files in a marks folder, and applies them to marks.

Start reading at `policy.py`, which ties the other modules together:

- `files.py` reads and changes the files, and `rules.py` has the settings of policy.yaml.
- `rows.py` parses each CSV row into a `Decision`, and `resolving.py` finds whom it is for.
- `covered_work.py` records which work each decision was about.
- `points.py` applies points, comments and overrides. `lateness.py` applies due dates.
- `edits.py` detects when a spreadsheet has overwritten an edit that `grade review` made.
"""
