"""Re-exports `Needs`, which is defined in `inference.py`."""

from grader.course.inference import Needs

__all__ = ["Needs"]
