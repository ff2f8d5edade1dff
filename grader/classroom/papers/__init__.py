"""Questions to print, different for each student. Start reading at `run.py`."""
