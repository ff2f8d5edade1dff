"""Bytes to text, for every file that a person may have saved."""

from typing import NamedTuple

_USUAL = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"),
    *("utf-32-be", "cp1252", "cp1251", "gb18030"),
)
"""Offered every encoding, the detector guesses badly on files as short as these."""


class Decoded(NamedTuple):
    text: str
    """With every line ending turned into a line feed."""
    guess: str
    """The encoding, unless that is a form of Unicode or the file declares it."""


def encoding_of(data: bytes, may_be_any: bool = False) -> str:
    if data.isascii() and b"\0" not in data:  # Loading the detector takes a third of a grading.
        return "utf-8"
    import chardet

    choices = None if may_be_any else _USUAL
    return (
        chardet.detect(data, max_bytes=len(data), include_encodings=choices)["encoding"] or "utf-8"
    )


def decode(data: bytes) -> Decoded:
    """A file with a coding line, as Python's may have, can be in any encoding."""
    declares = b"coding:" in data[:200] or b"coding=" in data[:200]
    encoding = encoding_of(data, may_be_any=declares)
    text = data.decode(encoding, errors="replace").lstrip("\ufeff").removesuffix("\x1a")
    guess = "" if declares or encoding.lower().startswith("utf") else encoding
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), guess)
