"""Where `grade` and `python -m grader` start. It imports little, as it may have to start again."""

import os
import sys

from grader import restart
from grader.sandbox import standby

COMMANDS = """
    init serve learn site watch quiz hint trace play solution list update
    batch review compare tournament paper total new verify handout export
"""


def run() -> None:
    if restart.lacks_only_hash_seed() and _has_two_cores() and _will_need_a_worker(sys.argv[1:]):
        # The worker has the hash seed, and this process runs no program.
        standby.start("pytest", "grader.judge.workers.worker", "grader.sandbox.forked")
    else:
        restart.if_unfit()
    from grader import cli

    cli.run()


def _has_two_cores() -> bool:
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def _will_need_a_worker(words: list[str]) -> bool:
    """Whether this looks like `grade ID` outside a handout. A wrong guess costs only time."""
    if not words or words[0] in COMMANDS.split() or words[0].startswith("-"):
        return False
    folders = [*words, *(os.path.join(".", *[".."] * steps) for steps in range(3))]
    return not any(os.path.exists(f"{folder}/.handout-files.json") for folder in folders)


if __name__ == "__main__":
    # `-m` puts the current folder first on the path. A student's `random.py` or `yaml.py`
    # there would be imported into the process that holds the answers.
    if sys.path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    run()
