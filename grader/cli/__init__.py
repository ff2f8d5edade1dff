"""The `grade` command: arguments in, exit status out.

Each command is a module with a `run` function, imported only when it is called.
"""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from grader.cli import console
from grader.cli.arguments import parse
from grader.errors import UsageError, describe_failure

WRONG_CALL, GRADER_FAILED, INTERRUPTED = 2, 3, 130


def main(words: Sequence[str]) -> int:
    try:
        options = parse(words)
        status: int = import_module(f"{__name__}.{options.module}").run(options)
        sys.stdout.flush()
        return status
    except UsageError as error:
        console.complain(str(error))
        return WRONG_CALL
    except KeyboardInterrupt:
        console.complain("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return GRADER_FAILED  # The reader has gone, so there is nobody to tell.
    except Exception as error:
        console.complain(describe_failure(error))
        return GRADER_FAILED


def _restart_with_asserts() -> NoReturn:
    """Under -O every test's `assert` would vanish, and every submission would pass."""
    import subprocess

    os.environ.pop("PYTHONOPTIMIZE", None)
    command = [sys.executable, "-m", "grader", *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))


def run() -> NoReturn:
    if sys.flags.optimize:
        _restart_with_asserts()
    gc.disable()  # Collecting while pytest is imported only costs time. The judge turns it on.
    console.prepare()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main(sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)  # All is closed by now, and tearing down pytest's modules is slow.
