"""What a marks folder remembers from run to run. Start reading at `history.py`."""
