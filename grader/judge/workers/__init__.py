"""The processes that do the grading: workers, and the judges that they start.

Start reading at `worker.py`. `launcher.py` starts judges, and `supervision.py` enforces their
limits.
"""
