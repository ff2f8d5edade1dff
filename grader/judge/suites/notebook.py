"""The suite of a notebook exercise, whose tests are cells of the teacher's master."""

from grader.course.exercise import Exercise
from grader.judge.checks.notebook_tests import listed_tests
from grader.judge.checks.plan import plan_checks
from grader.judge.checks.suite import Suite


class NotebookSuite(Suite):
    """Lists a master's tests, without running anything. `checks/notebook_tests.py` runs them."""

    def __init__(self, exercise: Exercise, seed: int) -> None:
        visible = listed_tests(exercise, are_hidden=False)
        hidden = listed_tests(exercise, are_hidden=True)
        super().__init__(exercise, seed, plan_checks(exercise, visible, hidden), visible, hidden)
