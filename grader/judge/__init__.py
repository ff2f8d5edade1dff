"""Runs an exercise's checks against a submission, and decides the score.

Start reading at `entry.Judge`, and then `pipeline.score`. Three kinds of process do the work:

- A worker collects the hidden tests once, and never loads a submission (`workers/`).
- A judge is a child of a worker. It runs the checks for one submission (`checks/`, `suites/`).
- A host is a confined process that runs the student's code (`grader/sandbox`, `grader/host`).

The three names that this module exports are the whole API for test authors.
See docs/reference/suites.md.
"""

from grader.games.counting import Counted
from grader.judge.suite_api import reference, seeded

__all__ = ["Counted", "reference", "seeded"]
