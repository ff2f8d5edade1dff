"""Writes the output files of `grade batch`: reports, class.html, tables and files for the LMS.

Start reading at `all_files.py`, which renders each file by calling the other modules. `folder.py`
has the files' names, and replaces the last run's files with the new ones.
"""
