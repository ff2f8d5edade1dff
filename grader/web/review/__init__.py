"""`grade review`: a live page on which a teacher reads a class's work and marks it by hand.

Each change is saved at once in the CSV files of the marks folder, or of a marker's pack. Start
reading at `state.py`. `pages.py` has the routes, `item.py` gathers what the dialog shows about one
student, `forms.py` describes what can be edited there, and `runs.py` has the slow work that runs in
subprocesses. The page's scripts are listed in `templates/review.js`.
"""
