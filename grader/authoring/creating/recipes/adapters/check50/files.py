"""The functions with which a check looks at the student's files, and adds its own."""

import hashlib
from pathlib import Path

from .failures import Failure

CHECKS_FOLDER = Path(__file__).resolve().parent.with_name("check50_checks")
"""The folder that has the checks, and the files that they include."""


def exists(*paths: str) -> None:
    """Fail unless all these files or folders exist."""
    for path in paths:
        if not Path(path).exists():
            raise Failure(f"{path} does not exist")


def include(*paths: str) -> None:
    """Copy files or folders from beside the checks into the current folder."""
    for source in (CHECKS_FOLDER / path for path in paths):
        files = [each for each in source.rglob("*") if each.is_file()] or [source]
        for file in files:
            target = file.relative_to(source.parent)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read_bytes())


def hash(file: str) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    exists(file)
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()
