"""Writes the output files of a batch: reports, the class page, tables and files for upload.

Start reading at `all_files.py`, which renders each file by calling the other modules. `folder.py`
has the files' names, and replaces the last run's files with the new ones.
"""
