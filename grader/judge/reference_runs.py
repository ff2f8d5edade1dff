"""What a worker learns by running the reference: whether it passes here, and what it needs."""

import contextlib
import hashlib
import platform
import sys
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path

from grader import __version__
from grader.cache import home_cache_folder
from grader.causes import Kind
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import PYTHON
from grader.course.languages.base import Language
from grader.course.languages.source import Rejected
from grader.course.submissions.intake import from_path
from grader.course.submissions.model import Submission
from grader.course.suite_files import digests_of
from grader.errors import NoScore
from grader.judge.retries import Runner, run_with_retries
from grader.judge.scoring import Scored, Try
from grader.judge.workers.launcher import Launcher
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.loading import LoadSettings

_LIMITS: dict[Kind, str] = {
    "cpu": "cpu_seconds",
    "waiting": "wait_seconds",
    "memory": "memory_mb",
    "check-too-large": "memory_mb",
    "check-too-slow": "total_seconds",
    "out-of-time": "total_seconds",
    "slow-load": "total_seconds",
}


class Reference:
    def __init__(self, launcher: Launcher, runner: Runner) -> None:
        self._launcher, self._runner = launcher, runner
        self._faults: dict[Language, str] = {}

    @cached_property
    def submission(self) -> Submission:
        """Raises NoScore if it cannot be read."""
        return _read(self._launcher.exercise)

    @cached_property
    def observed(self) -> Scored:
        """A run in which all that the allowances guard is allowed, and noted. Raises NoScore."""
        settings = LoadSettings(is_patient=True, allowances=Allowances("learning"))
        return run_with_retries(Try(self.submission, settings), self._runner)

    @property
    def is_observed(self) -> bool:
        return "observed" in vars(self)

    @property
    def allowances(self) -> Allowances:
        return replace(self.observed.settings.allowances, state="known")

    def fault(self, language: Language) -> str:
        """Why the reference does not get full marks, or "" if it does."""
        if language not in self._faults:
            try:
                self._faults[language] = self._find_fault(language)
            except NoScore as refusal:
                self._faults[language] = str(refusal)
        return self._faults[language]

    def _find_fault(self, language: Language) -> str:
        """Success is kept in the user's cache, under a digest of the exercise and the machine."""
        launcher = self._launcher
        exercise = launcher.exercise.written_in(language)
        exercise = exercise if exercise.reference.is_file() else exercise.written_in(PYTHON)
        reference = _read(exercise)
        machine = __version__, sys.version, sys.prefix, platform.node(), launcher.sandbox.gaps
        files = launcher.stage.digests(), digests_of(exercise.visible_files)
        inputs = ascii((launcher.setup.seed, machine, astuple(exercise.spec), reference, files))
        token = _token(hashlib.sha256(inputs.encode()).hexdigest())
        if token and token.exists():
            return ""
        scored = run_with_retries(Try(reference, stop_at_failure=True), self._runner)
        if not scored.result.full_marks:
            return _explain(exercise, scored)
        with contextlib.suppress(OSError):
            if token:
                token.touch()
        return ""


def _read(exercise: Exercise) -> Submission:
    try:
        return from_path(exercise.reference, exercise, Course(exercise.root))
    except Rejected as rejected:
        why = f"{exercise.file} cannot be run ({rejected.status})"
        raise NoScore(_refusal(exercise, why, "")) from None


def _token(digest: str) -> Path | None:
    """An empty file. Without a cache, the reference is simply run each time."""
    try:
        (folder := home_cache_folder() / "references").mkdir(exist_ok=True)
    except OSError:
        return None
    return folder / digest


def _explain(exercise: Exercise, scored: Scored) -> str:
    """A student may read this, so it holds no input and no value."""
    lost = [check for check in scored.result.failures if check.outcome != "skipped"]
    check = (lost or scored.result.failures)[0]
    if not (cause := scored.load_failure or check.cause) or cause.kind == "not-run":
        return _refusal(exercise, "it does not load", "")
    where = "while loading" if scored.load_failure else f'in the check "{check.name}"'
    what = f"it {cause.phrase}" if cause.phrase[0].islower() else _as_clause(cause.phrase)
    if exercise.spec.isolation == "shared" and "reference() cannot" in check.assertion:
        what = "the test calls reference(), whose source may not enter a shared host"
    return _refusal(exercise, f"{where}, {what}", _LIMITS.get(cause.kind, ""))


def _as_clause(sentences: str) -> str:
    """The rest of them speak to the student."""
    first = sentences.partition(". ")[0]
    return first[0].lower() + first[1:]


def _refusal(exercise: Exercise, why: str, limit: str) -> str:
    is_separate = exercise.spec.isolation == "separate"
    cause = "needs `isolation: shared`" if is_separate else "lacks a package"
    fix = f"A test is wrong, or {cause}. See `grade verify {exercise.id}`."
    fix = f"Raise `{limit}` under `limits` in exercise.yaml." if limit else fix
    return f"The reference does not get full marks here, so there is no score: {why}. {fix}"
