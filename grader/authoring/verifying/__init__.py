"""Checks an exercise, for `grade verify`."""
