"""The teacher's decisions, which are in plain files beside the marks.

`files.py` reads the files, `rows.py` makes a `Decision` of each row, and `resolving.py` finds whom
it is for. `notes.py` remembers which work it was about, and `points.py` applies it to a mark.
`policy.py` holds these together: start reading there.
"""
