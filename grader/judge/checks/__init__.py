"""Runs each kind of check on a loaded program. Start reading at `running.py`."""
