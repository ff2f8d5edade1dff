"""Re-exports the CSV writer, which is defined in `tables.py`."""

from grader.lms.tables import Cell, as_csv

__all__ = ["Cell", "as_csv"]
