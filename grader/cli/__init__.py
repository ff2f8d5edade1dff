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
from grader.errors import UsageError, describe_failure
from grader.sandbox import standby

WRONG_CALL, GRADER_FAILED, INTERRUPTED = 2, 3, 130


def main(words: Sequence[str]) -> int:
    from grader.causes import Uncrossable
    from grader.cli.arguments import parse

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
    except Uncrossable as refusal:
        console.complain(f"Running your file {refusal}.")
        return GRADER_FAILED
    except BrokenPipeError:
        return GRADER_FAILED  # The reader has gone, so there is nobody to tell.
    except Exception as error:
        console.complain(describe_failure(error))
        return GRADER_FAILED


def collect_garbage_from_now() -> None:
    """For a command that runs long, once its imports are done."""
    gc.freeze()
    gc.enable()


def run() -> NoReturn:
    gc.disable()  # Collecting while pytest is imported only costs time. The judge turns it on.
    console.prepare()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main(sys.argv[1:])
    sys.stderr.flush()
    standby.dismiss()
    os._exit(status)  # All is closed by now, and tearing down pytest's modules is slow.
