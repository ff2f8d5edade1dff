"""`grade review`: a live page on which a teacher reads a class's work and marks it by hand.

Each change is saved at once in the CSV files of the marks folder. Start reading at `state.py`.
`pages.py` has the routes, `forms.py` describes what the teacher can edit, and `runs.py` has the
slow work that runs in subprocesses.
"""
