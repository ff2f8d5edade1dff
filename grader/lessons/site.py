"""Writes a course's pages into a folder. It replaces only its own, if they are unedited."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from grader.course.workspace import save
from grader.errors import UsageError

_SEAL = "\n<!-- Written by `grade site`: {} -->\n"


def write_site(folder: Path, pages: Iterable[tuple[str, str]]) -> int:
    """Gives the number of pages. Nothing is written unless all can be."""
    sealed = {folder / name: _sealed(text) for name, text in pages}
    for path in sealed:
        if os.path.lexists(path) and not _is_ours(path):
            raise UsageError(
                f"{path} exists, and `grade site` did not write it as it is. "
                "Move it, or choose another folder."
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"Cannot make {folder}: {error.strerror}. Choose another folder."
        ) from None
    for path, text in sealed.items():
        save(path, text)
    return len(sealed)


def _sealed(text: str) -> str:
    return text + _SEAL.format(hashlib.sha256(text.encode()).hexdigest())


def _is_ours(path: Path) -> bool:
    try:
        text = path.read_text(encoding="utf-8")
    except (OSError, ValueError):
        return False
    return text == _sealed(text.rpartition(_SEAL.partition("{")[0])[0])
