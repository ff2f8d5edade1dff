"""Recognises files that are not source code, such as PDFs and archives, by their first bytes."""

import re
from typing import NamedTuple

from grader.results import Obstacle

HEAD_BYTES = 300
"""How many bytes from the start of a file are needed to recognise its type."""


class FileType(NamedTuple):
    """A type of file that is not source code."""

    description: str
    """What a message calls it, such as "a PDF"."""
    obstacle: Obstacle = "wrong-format"
    """The reason to report if a student hands such a file in as their code."""
    is_archive: bool = False


def _archive(description: str) -> FileType:
    # An archive may well hold the right answer, so it does not count as the wrong format.
    return FileType(description, "unopened", is_archive=True)


_TAR = rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|.{257}ustar[\0 ]"
_PICTURE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP"
_SHORTCUT = rb"L\0\0\0\x01\x14\x02\0|book\0\0\0\0mark"
_SIGNATURES = (
    (rb"%PDF-", FileType("a PDF")),
    (rb"\{\\rtf", FileType("an RTF (rich text) file")),
    (rb"\xd0\xcf\x11\xe0", FileType("a Word or other Office document")),
    (_PICTURE, FileType("a picture")),
    (rb"....ftyp(heic|heix|mif1|avif)", FileType("a picture")),
    (rb"....ftyp", FileType("a video")),
    (rb"Rar!\x1a", _archive("a RAR archive")),
    (rb"7z\xbc\xaf", _archive("a 7-Zip archive")),
    (_TAR, _archive("a tar or gzip archive")),
    (rb"\x7fELF|MZ\x90|\xca\xfe\xba\xbe|..\r\n[\0-\3]\0\0\0", FileType("a compiled program")),
    (_SHORTCUT, FileType("a shortcut to a file, not the file itself")),
    # An LMS stores what was typed into its text box as a web page. That may be the answer too.
    (rb"(\xef\xbb\xbf)?\s*<(?i:!doctype html|html)", FileType("a web page", "text-entry")),
)
_ANY_SIGNATURE = b"|".join(signature for signature, _ in _SIGNATURES)
_DOCUMENTS_BY_MEMBER = (
    ("word/document.xml", "a Word document"),
    ("[Content_Types].xml", "an Office document"),
    ("META-INF/manifest.xml", "an OpenDocument file"),
    ("Index/Document.iwa", "a Pages document"),
)


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    """Return whether a file starts like a tar archive, or like a compressed one."""
    return bool(re.match(_TAR, head, re.DOTALL))


def is_archive(head: bytes) -> bool:
    """Return whether a file starts like an archive that Plygrade can open: a zip or a tar."""
    return is_zip(head) or is_tar(head)


def identify(head: bytes) -> FileType | None:
    """Return the type of a file that starts with these bytes. Return None for text or a zip."""
    if re.match(_ANY_SIGNATURE, head, re.DOTALL) is None:
        return None
    return next(each for signature, each in _SIGNATURES if re.match(signature, head, re.DOTALL))


def identify_zip(data: bytes) -> FileType:
    """Guess the type of a zip file from its bytes, without opening it."""
    return FileType("a Word document") if b"word/" in data else _archive("a document or archive")


def describe_document(names: list[str]) -> str | None:
    """Return the kind of office document, such as "a Word document", that a zip is, or None.

    Word and similar programs save a document as a zip. `names` are the paths of the zip's entries.
    """
    return next((description for name, description in _DOCUMENTS_BY_MEMBER if name in names), None)


def is_binary(text: str) -> bool:
    """Return whether decoded text has so many control characters that it must be binary data."""
    head = text[:2000]
    return len(re.findall(r"[\0-\x08\x0e-\x1a]", head)) > max(len(head) // 50, 2)
