"""Bytes to text, for every file that a person may have saved."""

import re
from typing import NamedTuple

# Offered every encoding, the detector guesses badly on files as short as these.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le")
_FOR_ACCENTS = (*_UNICODE, "utf-32-be", "cp1252")
_FOR_OTHER_SCRIPTS = (*_FOR_ACCENTS, "cp1251", "gb18030")
_WORD_OF_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
"""Without one, the detector would take "Léa" for Russian and "Núñez" for Chinese."""


class Decoded(NamedTuple):
    text: str
    """With every line ending turned into a line feed."""
    guess: str
    """The encoding, unless that is a form of Unicode or the file declares it."""


def encoding_of(data: bytes, may_be_any: bool = False) -> str:
    if data.isascii() and b"\0" not in data:  # Loading the detector takes a third of a grading.
        return "utf-8"
    import chardet

    choices = _FOR_OTHER_SCRIPTS if _WORD_OF_ANOTHER_SCRIPT.search(data) else _FOR_ACCENTS
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=None if may_be_any else choices
    )
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> Decoded:
    """A file with a coding line, as Python's may have, can be in any encoding."""
    declares = b"coding:" in data[:200] or b"coding=" in data[:200]
    encoding = encoding_of(data, may_be_any=declares)
    text = data.decode(encoding, errors="replace").lstrip("\ufeff").removesuffix("\x1a")
    guess = "" if declares or encoding.lower().startswith("utf") else encoding
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), guess)
