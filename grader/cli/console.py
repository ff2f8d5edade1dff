"""Writing to whatever terminal there is."""

import io
import os
import sys
from pathlib import Path


def prepare() -> None:
    """Let no character stop a report, whatever the console's encoding."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.StringIO())
        elif isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return False
    if sys.platform == "win32":
        import ctypes

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        output, escapes = kernel.GetStdHandle(-11), 0x4
        known = kernel.GetConsoleMode(output, ctypes.byref(mode))
        return bool(known and kernel.SetConsoleMode(output, mode.value | escapes))
    return True


def is_unicode() -> bool:
    return (sys.stdout.encoding or "").lower().startswith("utf")


def say(text: str) -> None:
    from grader.reports.wording import safe

    print(safe(text), flush=True)


def complain(text: str) -> None:
    from grader.reports.wording import safe

    print(safe(text), file=sys.stderr)


def near(path: Path) -> Path:
    """A path as short as it can be from the current folder."""
    try:
        return path.relative_to(Path.cwd())
    except (ValueError, OSError):
        return path
