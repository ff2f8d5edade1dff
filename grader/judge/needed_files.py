"""Finds out which files outside its own folder a suite needs, by watching it run."""

from collections.abc import Sequence
from pathlib import Path

from grader.course.exercise import Exercise
from grader.course.suite_files import may_leave_folder
from grader.errors import NoScore, UsageError
from grader.judge.entry import Judge


def files_needed(
    exercise: Exercise, seed: int, leave_out: Sequence[Path] = ()
) -> tuple[str, ...] | None:
    """Return the files outside its folder that a suite opens or imports, relative to the course.

    Return None if the suite gives other outcomes when it has only those files. It then uses some
    file in a way that we cannot see, for example in a subprocess, or by asking whether it exists.

    `leave_out` has paths inside the course's folder that are not part of the course.
    """
    if not may_leave_folder(exercise):
        return ()
    try:
        with Judge(exercise, seed, leave_out=leave_out) as judge:
            with_all = judge.watch_suite()
        with Judge(exercise, seed, leave_out=leave_out, opened=with_all.opened) as judge:
            with_those = judge.watch_suite()
    except (NoScore, UsageError):
        return None
    return with_all.opened if with_those.outcomes == with_all.outcomes else None
