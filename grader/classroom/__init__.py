"""A class's marks: from a download and the teacher's decisions to the files that go to the LMS.

Start reading at `run.py`, which has the steps of a batch in order.
"""
