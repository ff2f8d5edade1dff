"""`grade paper`: prints a quiz with different generated questions for each student.

A *paper* is one student's questions, and the *key* has the answers to all papers. Start reading at
`run.py`. `drawing.py` picks the questions at random, `pages.py` and `key.py` make the output files,
and `record.py` stores what a later run needs to make the same papers again.
"""
