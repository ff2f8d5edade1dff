"""Stores what a marks folder must remember from one run to the next.

Start reading at `history.py`, which loads and saves all of it. `store.py` is the SQLite file below
it. `assignment.py`, `work.py`, `teams.py`, `changes.py`, `results.py`, `gradings.py` and
`packs.py` each have one kind of record.

`backup.py` and `recovery.py` rebuild the records if that database is lost, and
`migration.py` converts the database of an older release.
"""
