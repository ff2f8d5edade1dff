"""Restarts the `grade` command if Python was started with settings that would change a score.

These settings can be chosen only when Python starts. With -O, every `assert` in a suite would be
removed. And a judge, which is a fork of this process, must have the same hash seed as its host.
"""

import os
import sys

from grader import HASH_SEED


def lacks_only_hash_seed() -> bool:
    """Return whether Python's random hash seed is the only setting that is unfit for grading.

    That is so on Linux if hashes are randomized, and Python was started without -O, -E or -I.
    """
    return _needs_hash_seed() and not (sys.flags.optimize or sys.flags.ignore_environment)


def _needs_hash_seed() -> bool:
    return bool(sys.flags.hash_randomization) and sys.platform == "linux"


def if_needed() -> None:
    """Restart the `grade` command in a new interpreter if this one could change a score.

    It could if it was started with -O, -E or -I or, on Linux, with a random hash seed. If there is
    a restart, this function does not return.
    """
    flags = sys.flags
    if not (flags.optimize or flags.ignore_environment or _needs_hash_seed()):
        return
    for name in list(os.environ):
        if name == "PYTHONOPTIMIZE" or (flags.ignore_environment and name.startswith("PYTHON")):
            del os.environ[name]
    os.environ["PYTHONHASHSEED"] = HASH_SEED
    command = [*python_command("from grader.cli import run; run()"), *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(sys.executable, command)
    import subprocess

    sys.exit(subprocess.call(command))


def python_command(code: str) -> list[str]:
    """Return the command line that runs `code` in a new interpreter with our `sys.path`."""
    options = ["-X", "utf8"] if sys.flags.utf8_mode else []
    return [sys.executable, *options, "-c", f"import sys; sys.path[:] = {sys.path!a}; {code}"]
