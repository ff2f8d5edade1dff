"""What a marks folder remembers from run to run. `folder_history.py` holds the parts together."""
