"""Re-exports `InvalidValue`, which is defined in `grader/errors.py`."""

from grader.errors import InvalidValue as Invalid

__all__ = ["Invalid"]
