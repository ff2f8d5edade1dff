"""Runs a suite against a submission, and owns the score.

Grading starts at `entry.Judge`. The three names here are the whole API for test authors: see
docs/suites.md.
"""

from grader.games.counting import Counted
from grader.judge.suite_api import reference, seeded

__all__ = ["Counted", "reference", "seeded"]
