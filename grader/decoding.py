"""Bytes to text, for every file that a person may have saved.

The order is fixed (byte-order mark, coding line, UTF-8, cp1252) because encoding
detectors guess badly on files as short as these.
"""

import codecs
import re
from typing import NamedTuple

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_LINE = re.compile(rb"(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# Codecs that transform text. Some take quadratic time, and no editor saves with them.
_NOT_FOR_FILES = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")


class Decoded(NamedTuple):
    text: str
    guessed: bool
    """Whether cp1252 was assumed because nothing else fitted."""


def decode(data: bytes) -> Decoded:
    """The text of a file, with every line ending turned into a line feed."""
    text = _decode_as_declared(data)
    guessed = text is None
    if text is None:
        text = data.decode("cp1252", errors="replace")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), guessed)


def exact_encoding(data: bytes) -> tuple[str, str]:
    """An encoding and an error handler with which `data` decodes, and encodes back the same."""
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if data.startswith("\ufeff".encode(encoding)):
            return encoding, "surrogatepass"
    if unmarked := _utf16_without_mark(data[:400]):
        return unmarked, "surrogatepass"
    is_utf8 = data.startswith(codecs.BOM_UTF8) or data.decode(errors="replace").encode() == data
    return "utf-8" if is_utf8 else "cp1252", "surrogateescape"


def _decode_as_declared(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if unmarked := _utf16_without_mark(data[:400]):
        return data.decode(unmarked, errors="replace")
    declared = _CODING_LINE.match(data[:1000])
    for encoding in [declared[1].decode(), "utf-8"] if declared else ["utf-8"]:
        try:
            # The coding line was legible as ASCII, so the encoding must keep ASCII as it is.
            if (
                codecs.lookup(encoding).name not in _NOT_FOR_FILES
                and b"#a".decode(encoding) == "#a"
            ):
                return data.decode(encoding)
        except (LookupError, ValueError):
            continue
    return None


def _utf16_without_mark(head: bytes) -> str | None:
    """Mostly-ASCII text in UTF-16 has a zero in every other byte."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) * 0.4 and min(even, odd) < len(head) * 0.05:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
