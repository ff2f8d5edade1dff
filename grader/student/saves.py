"""The old names of what is now in `workspace.py`. Only `grade serve` still uses them."""

from grader.student import workspace

POLL_SECONDS = workspace.POLL_SECONDS
NO_WORK = workspace.NO_WORK_MESSAGE
Stamp = workspace.Stamp
stamp = workspace.stamp_of_work
of_files = workspace.stamp_of_files
