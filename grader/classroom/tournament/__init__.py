"""A class's programs play one another, and are rated. Start reading at `run.py`."""
