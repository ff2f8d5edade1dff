"""Starts the command again, for the things that can be set only when Python starts.

Under -O every `assert` would vanish. And a judge, which is forked from this process, must have its
host's hash seed.
"""

import os
import sys

from grader import HASH_SEED


def lacks_only_hash_seed() -> bool:
    return _is_unseeded() and not (sys.flags.optimize or sys.flags.ignore_environment)


def _is_unseeded() -> bool:
    return bool(sys.flags.hash_randomization) and sys.platform == "linux"


def if_unfit() -> None:
    flags = sys.flags
    if not (flags.optimize or flags.ignore_environment or _is_unseeded()):
        return
    for name in list(os.environ):
        if name == "PYTHONOPTIMIZE" or (flags.ignore_environment and name.startswith("PYTHON")):
            del os.environ[name]
    os.environ["PYTHONHASHSEED"] = HASH_SEED
    command = [*python_that_runs("from grader.cli import run; run()"), *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(sys.executable, command)
    import subprocess

    sys.exit(subprocess.call(command))


def python_that_runs(code: str) -> list[str]:
    """The command line of an interpreter that imports from where this one does."""
    start = f"import sys; sys.path[:] = {sys.path!a}; {code}"
    return [sys.executable, *["-X", "utf8"] * sys.flags.utf8_mode, "-c", start]
