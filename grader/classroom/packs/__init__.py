"""Shares a class among markers: `grade split` writes packs, and `grade merge` takes them back.

A *pack* is a folder with some students' work and results, which `grade review` opens on any
machine. Its marker changes only its adjustments.csv and rubric.csv.

- `contents.py` has the pack's format, and `opening.py` works out the marks in a pack.
- `splitting.py` runs `grade split`. It has `sharing.py` choose each student's marker, and
  `building.py` make each pack. `anonymity.py` hides names.
- `merging.py` runs `grade merge`. It has `returned.py` read the packs, and `merged_rows.py` and
  `merged_items.py` work out what each one changes.
- `moving_rows.py` serves both commands.

The marks folder remembers each pack, with the types of `record/packs.py`.
"""
