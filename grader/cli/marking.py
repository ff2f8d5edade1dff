"""What `grade review`, `grade split` and `grade merge` have in common."""

from argparse import ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import courses

if TYPE_CHECKING:
    from grader.classroom.planning import BatchRequest

_MAX_NAME_LENGTH = 60


def request_for(marks_folder: Path, options: Namespace) -> "BatchRequest":
    """Return the request for a run that updates a marks folder from its stored results."""
    from grader.classroom.planning import BatchRequest
    from grader.judge.entry import count_cores

    return BatchRequest(
        None,
        marks_folder,
        courses.to_run(options.course) if options.course else None,
        partial(courses.to_read, None),
        courses.require_accepted,
        count_cores(),
        is_for_marking=True,
    )


def marker_name(text: str) -> str:
    """Parse an option's value as a marker's name. Use this as an argparse `type`."""
    name = " ".join(text.split())
    if not (name.isprintable() and 0 < len(name) <= _MAX_NAME_LENGTH):
        raise ArgumentTypeError(f"a marker's name needs 1 to {_MAX_NAME_LENGTH} printable letters")
    return name
