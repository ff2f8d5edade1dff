"""Runs a suite against a submission, and owns the score. The only importer of pytest.

The three names here are the whole API for test authors. See docs/suites.md.
"""

from grader.games.counting import Counted
from grader.judge.authors import reference, seeded

__all__ = ["Counted", "reference", "seeded"]
