"""Creates an exercise, for `grade new`.

`exercise_files.py` writes a new exercise into a course. Its files come from the sample, from a
built-in exercise (`builtin_copies.py`), or from a teacher's own solution and tests.

A teacher's files become an exercise in two stages:

1. `drafting.py` reads them without running them, and returns an `ExerciseDraft` (`draft.py`).
   Start reading there.
2. `trial_runs.py` runs the draft in a temporary course, and adjusts it to what happens. It ends
   with `final_check.py`, which refuses an exercise that `grade verify` would not pass.

`showing.py` then gives students a copy of any hidden tests that the teacher chooses to show.

`named_files.py` explains how the data files and helper modules in the teacher's folder are found.
`recipes/` converts tests that were written for another tool, such as check50.
"""
