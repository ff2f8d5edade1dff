"""Opens the kind of sandbox that suits this system, and checks how well it confines hosts."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.inference import Needs
from grader.errors import GraderError, UsageError
from grader.sandbox.base import Sandbox

MAX_ATTEMPTS = 4
"""How many times a batch tries a job whose process keeps being killed from outside."""


def can_fork() -> bool:
    """Return whether workers, judges and hosts may be started by forking.

    Only Linux qualifies. macOS has `fork` too, but its system libraries are not safe to use after
    one.
    """
    return sys.platform == "linux" and hasattr(os, "fork") and not os.environ.get("PLYGRADE_HOST")


def open_sandbox(private: Sequence[Path], needs: Needs | None = None) -> Sandbox:
    """Return a new sandbox whose hosts may import the packages in `needs`.

    `private` lists folders that no confined host may read, even if they are inside the standard
    library's folder.
    """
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
    """Return the reasons why hosts would not be fully confined on this machine, if any."""
    for _ in range(MAX_ATTEMPTS - 1):
        with contextlib.suppress(GraderError), open_sandbox(private) as sandbox:
            return sandbox.gaps
    with open_sandbox(private) as sandbox:
        return sandbox.gaps


def require_confinement(course: Course) -> None:
    """Raise UsageError unless students' code can be fully confined on this machine."""
    if gaps := confinement_gaps(course.private_folders):
        raise UsageError(
            f"Students' code cannot be fully confined here: {'; '.join(gaps)}. It could read the "
            "answers, and read or change your files. Grade on Linux (WSL 2 or a virtual machine "
            "will do), or accept that with --unconfined."
        )
