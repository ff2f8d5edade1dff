"""One whole grading: the judge scores a submission, and then the score is explained."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.judge.workers.jobs import SubmissionJob
from grader.results import Progress, Result

if TYPE_CHECKING:
    from grader.judge.steps import Steps


@dataclass(frozen=True)
class Grade(SubmissionJob):
    """A job for a `Judge` or a `HandoutJudge`: score one submission, and explain the score."""

    with_feedback: bool = True
    """Whether to look for a counterexample, and for the names of the mistakes."""
    with_lines: bool = False
    """Whether to search for the suspect line too."""
    stop_at_failure: bool = False
    """Whether the checks may stop at the first one that loses points."""

    def run(self, steps: "Steps", on_progress: Callable[[Progress], None]) -> Result:
        """Grade the submission, and return its result.

        `on_progress` is called with news on the way: when a check first times out, and, if points
        were lost, with the result as soon as its score is final and before it has feedback.
        """
        # A command only creates this job. These slow imports are for the process that runs it.
        from grader.feedback import explanation
        from grader.judge import pipeline

        # Load the submission, run the checks, cross-check, and check the reference.
        scored = pipeline.score(self.submission, steps, on_progress, self.stop_at_failure)

        # Explain the score. Nothing from here on can change it.
        result = scored.result
        if scored.has_lost_points:
            on_progress(result.with_tests_shown())
            if self.with_feedback:
                result = explanation.explain(scored, self.submission, steps, self.with_lines)
        result = explanation.redacted(result, self.submission, steps)
        if steps.has_secrets:  # An author's own gradings keep the hidden suite's details.
            result = result.with_tests_shown()
        if self.with_feedback:
            result = explanation.with_failed_tests(result, scored, self.submission, steps)
        return result
