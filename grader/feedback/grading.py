"""One whole grading: the judge scores a submission, and then the score is explained.

`Grade` can do all of it. A batch wants every score first, so it leaves the slow search for the
suspect line to a second job, `FindSuspect`.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

from grader.causes import Cause
from grader.judge.workers.jobs import SubmissionJob
from grader.results import Check, Counterexample, Progress, Result

if TYPE_CHECKING:
    from grader.judge.scoring import Scored
    from grader.judge.steps import Steps


@dataclass(frozen=True)
class SearchClues:
    """What a grading saw that the search for the suspect line needs, but that its result lacks."""

    checks: tuple[tuple[int, Check], ...] = ()
    """Each failed check whose details were replaced for the report: its index, and the original."""
    counterexample: Counterexample | None = None
    """The counterexample, if it was withheld because it could repeat a private file."""
    skipped: tuple[tuple[str, int, int, Cause], ...] = ()
    """The file, index, line and cause of each top-level statement that hung or killed a host."""
    is_patient: bool = False
    """Whether one top-level statement was allowed to use all of the submission's time."""


@dataclass(frozen=True)
class ResultWithClues(Result):
    """A result, together with the clues that a later `FindSuspect` job needs."""

    clues: SearchClues = SearchClues()


def split_clues(result: Result) -> tuple[Result, SearchClues]:
    """Return the plain result of a `Grade` job, and its clues, which may be empty."""
    if not isinstance(result, ResultWithClues):
        return result, SearchClues()
    return Result(
        **{each.name: getattr(result, each.name) for each in fields(Result)}
    ), result.clues


def _with_clues(result: Result, clues: SearchClues) -> Result:
    values = {each.name: getattr(result, each.name) for each in fields(Result)}
    return ResultWithClues(**values, clues=clues)


@dataclass(frozen=True)
class Grade(SubmissionJob):
    """A job for a `Judge` or a `HandoutJudge`: score one submission, and explain the score."""

    with_feedback: bool = True
    """Whether to look for a counterexample, and for the names of the mistakes."""
    with_lines: bool = False
    """Whether to search for the suspect line too."""
    stop_at_failure: bool = False
    """Whether the checks may stop at the first one that loses points."""
    searches_later: bool = False
    """Whether to leave the search to a `FindSuspect` job, and return the clues that it needs."""

    def run(self, steps: "Steps", on_progress: Callable[[Progress], None]) -> Result:
        """Grade the submission, and return its result.

        `on_progress` is called with news on the way: when a check first times out, and, if points
        were lost, with the result as soon as its score is final and before it has feedback.
        """
        # A command only creates this job. These slow imports are for the process that runs it.
        from grader.feedback import explanation
        from grader.judge import pipeline
        from grader.judge.scoring import Try

        # Load the submission, run the checks, cross-check, and check the reference.
        first_try = Try(self.submission, stop_at_failure=self.stop_at_failure)
        scored = pipeline.score(first_try, steps, on_progress)

        # Explain the score. Nothing from here on can change it.
        explained = scored
        if scored.has_lost_points:
            on_progress(scored.result.with_tests_shown())
            if self.with_feedback:
                explained = explanation.explain(scored, self.submission, steps, self.with_lines)
        result = explained.result
        if scored.has_lost_points and self.with_feedback and self.searches_now:
            result = explanation.with_suspect(result, explained.settings, self.submission, steps)
        result = explanation.redacted(result, self.submission, steps)
        if steps.has_secrets:  # An author's own gradings keep the hidden suite's details.
            result = result.with_tests_shown()
        if self.with_feedback:
            result = explanation.with_failed_tests(result, scored, self.submission, steps)
        if scored.has_lost_points and self.searches_later:
            return _with_clues(result, _clues_from(explained, result))
        return result

    @property
    def searches_now(self) -> bool:
        return self.with_lines and not self.searches_later


@dataclass(frozen=True)
class FindSuspect(SubmissionJob):
    """A job for a `Judge`: search for the suspect line of a submission that has its score."""

    result: Result
    """The result of the `Grade` job, which may have been stored and read back since."""
    clues: SearchClues

    def run(self, steps: "Steps", on_progress: Callable[[Progress], None]) -> Result:
        """Return `result` with its suspect line, and with the mistakes that the search leaves.

        The submission is not scored again, and the result's checks are returned as they are.
        """
        from grader.course.privacy import as_handed_out
        from grader.feedback import explanation
        from grader.sandbox.program.loading import LoadProblem, LoadSettings

        result, clues = self.result, self.clues
        checks = list(result.checks)
        for index, check in clues.checks:  # The weights may have changed since the grading.
            checks[index] = replace(check, max_score=checks[index].max_score)
        counterexample = clues.counterexample or result.counterexample
        original = replace(result, checks=tuple(checks), counterexample=counterexample)
        settings = LoadSettings(
            is_patient=clues.is_patient,
            allowances=explanation.allowances_for_search(steps),
            skipped={
                (file, index): LoadProblem(file, line, cause)
                for file, index, line, cause in clues.skipped
            },
        )
        found = explanation.with_suspect(original, settings, self.submission, steps)
        # The warning that a search has failed could quote a private file.
        if as_handed_out(steps.exercise) is steps.exercise:
            result = replace(result, warnings=found.warnings)
        return replace(result, suspect=found.suspect, diagnoses=found.diagnoses)


def _clues_from(scored: "Scored", reported: Result) -> SearchClues:
    """Return what `scored` has for the search, and the result `reported` no longer has."""
    original = scored.result
    pairs = enumerate(zip(original.checks, reported.checks, strict=True))
    return SearchClues(
        tuple((index, check) for index, (check, shown) in pairs if check.cause and check != shown),
        None if reported.counterexample else original.counterexample,
        tuple(
            (file, index, each.line, each.cause)
            for (file, index), each in scored.settings.skipped.items()
            if isinstance(each.cause, Cause)
        ),
        scored.settings.is_patient,
    )
