"""The entry point of `grade` and `python -m grader`.

This module imports very little, because Python may have to restart with other settings. Any time
spent on imports before a restart is wasted.
"""

import os
import sys

from grader import cli, restart
from grader.cli.commands import COMMANDS
from grader.sandbox import standby

_HANDOUT_FILE_LIST = ".handout-files.json"
"""The file that every handout has in its top folder."""
_NEARBY_FOLDERS = (".", "..", "../..")


def run() -> None:
    """Run the `grade` command, after making sure that graded code gets a fixed PYTHONHASHSEED."""
    if restart.lacks_only_hash_seed() and _has_two_cores() and _will_need_a_worker(sys.argv[1:]):
        # No restart is needed: the worker gets the hash seed, and this process runs no submission.
        standby.start("pytest", "grader.judge.workers.worker", "grader.sandbox.forked")
    else:
        restart.if_needed()
    cli.run()


def _has_two_cores() -> bool:
    """Return whether this is Linux, and the process may use at least two CPU cores."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def _will_need_a_worker(arguments: list[str]) -> bool:
    """Guess from the command-line arguments whether the command will start a worker.

    It will if the command is `grade ID`, which grades one exercise, and is not run in a handout. A
    wrong guess only costs time.
    """
    if not arguments or arguments[0] in COMMANDS or arguments[0].startswith("-"):
        return False
    folders = [*arguments, *_NEARBY_FOLDERS]
    return not any(os.path.exists(f"{folder}/{_HANDOUT_FILE_LIST}") for folder in folders)


if __name__ == "__main__":
    # `-m` puts the current folder first on the path. A student's `random.py` or `yaml.py`
    # there would be imported into the process that holds the answers.
    if sys.path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    run()
