"""Picks the way of starting hosts that suits this system."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.needs import Needs
from grader.errors import GraderError, UsageError
from grader.sandbox.base import Sandbox

ATTEMPTS = 4
"""How often a batch tries a piece of work, if a process is killed from outside each time."""


def can_fork() -> bool:
    """macOS has fork too, but its system libraries are not safe to use after one."""
    return sys.platform == "linux" and hasattr(os, "fork") and not os.environ.get("PLYGRADE_HOST")


def open_sandbox(private: Sequence[Path], needs: Needs | None = None) -> Sandbox:
    """`private` are folders that no host may read, even inside the standard library's."""
    wanted = os.environ.get("PLYGRADE_HOST", "")
    if wanted not in ("", "spawned"):
        raise UsageError(f'PLYGRADE_HOST is "{wanted}". Set it to "spawned", or unset it.')
    if can_fork():
        from grader.sandbox.forked import ForkingSandbox

        return ForkingSandbox(private, needs or Needs())
    from grader.sandbox.spawned import SpawningSandbox

    reason = "PLYGRADE_HOST is set" if wanted else "full confinement needs Linux"
    return SpawningSandbox(reason, needs or Needs())


def confinement_gaps(private: Sequence[Path]) -> list[str]:
    """Why confinement would be less than full here."""
    for _ in range(ATTEMPTS - 1):
        with contextlib.suppress(GraderError), open_sandbox(private) as sandbox:
            return sandbox.gaps
    with open_sandbox(private) as sandbox:
        return sandbox.gaps


def require_confinement(course: Course) -> None:
    if gaps := confinement_gaps(course.private_folders):
        raise UsageError(
            f"Students' code cannot be fully confined here: {'; '.join(gaps)}. It could read the "
            "answers, and read or change your files. Grade on Linux (WSL 2 or a virtual machine "
            "will do), or accept that with --unconfined."
        )
