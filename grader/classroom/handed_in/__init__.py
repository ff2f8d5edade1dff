"""Shows a marker the whole of what a student handed in. Nothing here runs any of it.

`files.py` lists the files behind a mark, and `blocks.py` splits one into code, prose, outputs and
pictures. `page_data.py` prepares those for the class page and the review. `line_comments.py` finds
the lines that the teacher's comments are about, for the student's report.
"""
