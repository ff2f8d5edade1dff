"""Printing and asking questions, in a way that works on any terminal and without one.

A text may contain a student's name or output, so the print functions escape control characters.
"""

import contextlib
import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

MAX_WIDTH = 100
"""The number of columns at which text is wrapped, even if the terminal is wider."""
_REDRAW_SECONDS = 0.1


def prepare() -> None:
    """Set up the standard streams so that no character can cause an encoding error."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")


def wants_colour() -> bool:
    """Return whether to print in colour. On Windows, this also turns the console's colours on."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return False
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()
    return True


def supports_unicode() -> bool:
    """Return whether standard output has a Unicode encoding, such as UTF-8."""
    return (sys.stdout.encoding or "").lower().startswith("utf")


def is_interactive() -> bool:
    """Return whether a person at a terminal would see a question on stderr, and could answer it."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def print_text(text: str) -> None:
    """Print a text to standard output, without wrapping it, and flush the output."""
    print(_escaped(text), flush=True)


def print_lines(lines: Iterable[str]) -> None:
    """Print each string as exactly one line.

    A line break inside a string is escaped, so that a student's name cannot start a new line.
    """
    print_text("\n".join(line.replace("\n", "\\n") for line in lines))


def print_wrapped(text: str) -> None:
    """Print a paragraph, wrapped to the width of the terminal. An empty text prints nothing."""
    import shutil
    import textwrap

    if not text:
        return
    indent = " " * (len(text) - len(text.lstrip()))
    wrapped = textwrap.fill(
        " ".join(text.split()),
        width=min(shutil.get_terminal_size().columns - 1, MAX_WIDTH),
        initial_indent=indent,
        subsequent_indent=f"{indent}   " if indent else "",  # An indented text is a list item.
        break_on_hyphens=False,
    )
    print_text(wrapped)


def print_paged(text: str) -> None:
    """Print a text, through the user's pager if it is longer than their terminal.

    Control characters are not escaped here, because the text may contain colour codes.
    """
    import shutil

    is_long = text.count("\n") >= shutil.get_terminal_size().lines
    if is_long and is_interactive() and sys.stdout.isatty():
        import pydoc

        os.environ["LESS"] = f"{os.environ.get('LESS', '')} -R"  # With -R, `less` shows colours.
        pydoc.pager(text)
    else:
        print(text.rstrip("\n"), flush=True)


def print_error(text: str) -> None:
    """Print an error, a warning or a note to standard error."""
    print(_escaped(text), file=sys.stderr)


def ask(prompt: str, stream: TextIO | None = None) -> str:
    """Print a prompt, and return the line that the user types. Raise EOFError if input has ended.

    The prompt goes to `stream`, or by default to standard output.
    """
    print(_escaped(prompt), end="", flush=True, file=stream)
    line = sys.stdin.readline() if sys.stdin else ""
    if not line.endswith("\n") or not sys.stdin.isatty():
        print(file=stream)  # No terminal has echoed a line break.
    if not line:
        raise EOFError
    return _escaped(line.strip())


def confirm(question: str, stream: TextIO | None = None) -> bool:
    """Ask a yes-or-no question, and return whether the answer is yes. The default is no."""
    try:
        return ask(f"{question} [y/N] ", stream).lower() in ("y", "yes")
    except EOFError:
        return False


def quoted(path: Path) -> str:
    """Return a path as the user would type it in a command: in quotes if it contains a space."""
    return f'"{path}"' if " " in str(path) else str(path)


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a progress bar on stderr if that is a terminal. Yield a function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    # Automatic refresh would start a thread, which is unsafe: workers are forked from this process.
    with progress.Progress(
        label,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        last_drawn = 0.0

        def advance() -> None:
            nonlocal last_drawn
            bar.advance(task)
            if time.monotonic() - last_drawn > _REDRAW_SECONDS:
                bar.refresh()
                last_drawn = time.monotonic()

        yield advance


def _escaped(text: str) -> str:
    from grader.reports.wording import safe

    return safe(text)
