"""Lets an ordinary pytest suite use the student's code, although that runs in another process.

The "boundary" is the gap between the judge, which runs the tests, and the host, which runs the
student's code. Whatever is passed from one to the other "crosses" it. If a test does something that
cannot cross, these modules raise `Uncrossable`, so that there is no score instead of a wrong one.

Start reading at `standin.py`, and then `forwarding.py`.
"""
