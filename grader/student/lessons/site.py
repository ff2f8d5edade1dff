"""Writes a course's pages into a folder. It replaces only its own, if they are unedited."""

from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from grader import writing
from grader.errors import UsageError

_SEAL = "\n<!-- Written by `grade site`: {} -->\n"


def write_site(folder: Path, pages: Iterable[tuple[str, str]]) -> int:
    """Gives the number of pages. Nothing is written unless all can be."""
    sealed = {name: _sealed(text).encode(errors="replace") for name, text in pages}
    there = {name: writing.read(folder / name) or b"" for name in sealed}
    made = {(name, writing.digest(data)) for name, data in there.items() if _is_ours(data)}

    def refuse(name: str) -> NoReturn:
        raise UsageError(
            f"{folder / name} exists, and `grade site` did not write it as it is. "
            "Move it, or choose another folder."
        )

    # Each page carries its own digest, so there is no list to remember.
    return len(writing.publish(folder, sealed.items(), made, lambda made: None, refuse).names)


def _sealed(text: str) -> str:
    return text + _SEAL.format(writing.digest(text.encode(errors="replace")))


def _is_ours(data: bytes) -> bool:
    text = data.replace(b"\r\n", b"\n").decode(errors="replace")
    return text == _sealed(text.rpartition(_SEAL.partition("{")[0])[0])
