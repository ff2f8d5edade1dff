"""The processes that do the grading. Start reading at `worker.py`."""
