"""The `grade` command. This package turns command-line arguments into calls, and prints results.

Start with `commands.py`, which lists the commands, and `dispatch.py`, which runs the chosen one.
Each command has a module with two functions. `make_parser` declares the command's options, and
`run` does the work and returns the exit status.

A command's module is imported for `--help` and for a mistake in the arguments too. To keep those
fast, it imports the rest of Plygrade inside its functions.

`parser.py`, `console.py`, `courses.py` and `serving.py` are helpers that the commands share.
"""

import gc
import os
import sys


def run() -> None:
    """Run the command in `sys.argv`, and end the process with the command's exit status."""
    # Garbage collection only costs time while pytest is imported. The judge turns it on again.
    gc.disable()
    # `__main__.py` imports this package before a possible restart, so these imports are late.
    import signal

    from grader.cli import console, dispatch
    from grader.sandbox import standby

    console.prepare()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = dispatch.main(sys.argv[1:])
    sys.stderr.flush()
    standby.dismiss()
    # Skip Python's clean-up. Everything is closed by now, and unloading pytest's modules is slow.
    os._exit(status)


def enable_garbage_collection() -> None:
    """Turn garbage collection back on. A long-running command calls this after its imports."""
    gc.freeze()
    gc.enable()
