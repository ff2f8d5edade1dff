"""The last step of `grade new`: the finished files must pass `grade verify`, or none is written."""

from collections.abc import Callable, Sequence
from functools import partial

from grader.authoring.creating.exercise_files import (
    FileContents,
    temporary_exercise,
    without_temporary_folder,
)
from grader.authoring.verifying.findings import Finding
from grader.authoring.verifying.verify import DEFAULT_SEEDS, verify
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.judge.entry import count_cores

NOTHING_WRITTEN = "Nothing was written."
_MAX_FAULTS_SHOWN = 5


class NotVerified(UsageError):
    """Raised if `grade verify` would find faults in a new exercise. The message lists them."""

    def __init__(self, faults: Sequence[Finding]) -> None:
        lines = [f"  {fault.describe()}" for fault in faults[:_MAX_FAULTS_SHOWN]]
        if len(faults) > _MAX_FAULTS_SHOWN:
            lines.append(f"  ... and {len(faults) - _MAX_FAULTS_SHOWN} more")
        ending = f"{NOTHING_WRITTEN} Correct that in your own files, and run this again."
        super().__init__("\n".join(["The exercise would not grade fairly:", *lines, ending]))
        self.faults = faults

    @property
    def reason_to_share(self) -> str:
        """The fault that `isolation: shared` would remove, or "" if there is none."""
        return next((each.reason_to_share for each in self.faults if each.reason_to_share), "")


def require_verified(id: str, files: FileContents, on_step: Callable[[str], None]) -> None:
    """Raise NotVerified unless `grade verify` passes the exercise that these files make.

    The files are tried in a temporary course. `on_step` gets a description of each step as it
    starts. The steps of `grade verify` that can only give notes are left out, to save time.
    """
    with temporary_exercise(id, files) as exercise:
        course, seeds = Course(exercise.root), range(DEFAULT_SEEDS)
        verification = verify(course, id, seeds, count_cores(), on_step, faults_only=True)
    hide = partial(without_temporary_folder, root=exercise.root, id=id)
    faults = [
        Finding(each.kind, None, hide(each.describe()), reason_to_share=hide(each.reason_to_share))
        for each in verification.findings
        if each.is_fault
    ]
    if faults:
        raise NotVerified(faults)
