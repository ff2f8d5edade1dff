"""Re-exports `read_gradebook`, which is defined in `download_reading.py`."""

from grader.lms.download_reading import read_gradebook

__all__ = ["read_gradebook"]
