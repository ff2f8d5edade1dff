"""Runs the command that the arguments name, and turns an error into a message and exit status."""

import sys
from importlib import import_module

from grader.causes import Uncrossable
from grader.cli import console
from grader.cli.commands import COMMANDS, DEFAULT_COMMAND, GRADER_FAILED, INTERRUPTED, USAGE_ERROR
from grader.errors import UsageError, describe_failure


def main(arguments: list[str]) -> int:
    """Run a command and return its exit status. An error is printed without a traceback."""
    try:
        status = _run_command(arguments)
        sys.stdout.flush()
        return status
    except UsageError as error:
        console.print_error(str(error))
        return USAGE_ERROR
    except KeyboardInterrupt:
        console.print_error("Interrupted.")
        return INTERRUPTED
    except Uncrossable as refusal:
        console.print_error(f"Running your file {refusal}.")
        return GRADER_FAILED
    except BrokenPipeError:
        return GRADER_FAILED  # Nothing reads the output any more, so no message is printed.
    except Exception as error:
        console.print_error(describe_failure(error))
        return GRADER_FAILED


def _run_command(arguments: list[str]) -> int:
    """Import the chosen command's module, parse its options, and run it."""
    if arguments == ["help"]:
        arguments = ["--help"]
    command = DEFAULT_COMMAND
    if arguments and arguments[0] in COMMANDS:
        command = COMMANDS[arguments[0]]
        arguments = arguments[1:]
    module = import_module(f"grader.cli.{command.module}")
    options = module.make_parser().parse_intermixed_args(arguments)
    status: int = module.run(options)
    return status
