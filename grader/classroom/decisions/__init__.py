"""Reads the teacher's decisions from the files in a marks folder, and applies them to marks.

Start reading at `policy.py`, which ties the other modules together:

- `files.py` reads and changes the files, and `rules.py` has the settings of policy.yaml.
- `rows.py` parses each CSV row into a `Decision`, with the items of `rubric.py`. `resolving.py`
  finds whom it is for.
- `covered_work.py` records which work each decision was about.
- `points.py` applies points, comments and overrides. `lateness.py` applies due dates, and
  `submitted.py` the times that the teacher gives to work.
- `edits.py` detects when a spreadsheet has overwritten an edit of the review's or of a merge.
"""
