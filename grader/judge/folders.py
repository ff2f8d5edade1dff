"""Tests run in their own folder, so that they find their data as under plain pytest."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


def current_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None


@contextlib.contextmanager
def working_in(folder: Path | str | None) -> Iterator[None]:
    before = current_folder()
    _change_to(folder)
    try:
        yield
    finally:
        _change_to(before)


def _change_to(folder: Path | str | None) -> None:
    with contextlib.suppress(OSError):
        os.chdir(folder or os.curdir)
