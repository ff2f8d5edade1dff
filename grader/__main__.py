"""Where `grade` and `python -m grader` start. It imports little, as it may have to start again."""

import os
import sys

from grader import HASH_SEED


def run() -> None:
    _restart_if_unfit()
    from grader import cli

    cli.run()


def _restart_if_unfit() -> None:
    """Some things can be set only when Python starts.

    Under -O every `assert` would vanish. And a judge, which is forked from this process, must
    have its host's hash seed.
    """
    flags = sys.flags
    is_unseeded = flags.hash_randomization and sys.platform == "linux"
    if not (flags.optimize or flags.ignore_environment or is_unseeded):
        return
    for name in list(os.environ):
        if name == "PYTHONOPTIMIZE" or (flags.ignore_environment and name.startswith("PYTHON")):
            del os.environ[name]
    os.environ["PYTHONHASHSEED"] = HASH_SEED
    start = f"import sys; sys.path[:] = {sys.path!a}; from grader.cli import run; run()"
    command = [sys.executable, *["-X", "utf8"] * flags.utf8_mode, "-c", start, *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(sys.executable, command)
    import subprocess

    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    # `-m` puts the current folder first on the path. A student's `random.py` or `yaml.py`
    # there would be imported into the process that holds the answers.
    if sys.path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    run()
