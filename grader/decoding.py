"""Decodes the bytes of a file that a person has saved, whatever its encoding and line endings."""

import re
from typing import NamedTuple

# The detector guesses badly on short files if it may choose any encoding, so it gets a list.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le")
_FOR_ACCENTS = (*_UNICODE, "utf-32-be", "cp1252")
_FOR_OTHER_SCRIPTS = (*_FOR_ACCENTS, "cp1251", "gb18030")
_WORD_OF_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
"""Three non-ASCII bytes in a row, which suggest a word that is not in Latin letters.

Russian and Chinese encodings are tried only if this matches. Otherwise the detector would take
"Léa" for Russian and "Núñez" for Chinese.
"""


class Decoded(NamedTuple):
    text: str
    """The decoded text, with every line ending turned into a line feed."""
    guess: str
    """The encoding that was guessed. Empty if it is a form of Unicode, or the file declares it."""


def encoding_of(data: bytes, may_be_any: bool = False) -> str:
    """Guess the encoding of some bytes. Only common ones are tried, unless `may_be_any` is true."""
    if data.isascii() and b"\0" not in data:  # Loading the detector takes a third of a grading.
        return "utf-8"
    import chardet

    choices = _FOR_OTHER_SCRIPTS if _WORD_OF_ANOTHER_SCRIPT.search(data) else _FOR_ACCENTS
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=None if may_be_any else choices
    )
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> Decoded:
    """Decode a file's bytes, guessing the encoding.

    A file with a `coding:` comment, as Python allows, may be in any encoding.
    """
    declares = b"coding:" in data[:200] or b"coding=" in data[:200]
    encoding = encoding_of(data, may_be_any=declares)
    text = data.decode(encoding, errors="replace").lstrip("\ufeff").removesuffix("\x1a")
    guess = "" if declares or encoding.lower().startswith("utf") else encoding
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), guess)
