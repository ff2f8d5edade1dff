"""Tells from a file's first bytes that it is not Python, and what it is."""

import re

from grader.results import Obstacle

_TAR = rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|.{257}ustar[\0 ]"
_SIGNATURES = (
    (rb"%PDF-", "a PDF"),
    (rb"\{\\rtf", "an RTF (rich text) file"),
    (rb"\xd0\xcf\x11\xe0", "a Word or other Office document"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP", "a picture"),
    (rb"....ftyp(heic|heix|mif1|avif)", "a picture"),
    (rb"....ftyp", "a video"),
    (rb"Rar!\x1a", "a RAR archive"),
    (rb"7z\xbc\xaf", "a 7-Zip archive"),
    (_TAR, "a tar or gzip archive"),
    (rb"\x7fELF|MZ\x90|\xca\xfe\xba\xbe|..\r\n[\0-\3]\0\0\0", "a compiled program"),
    (rb"L\0\0\0\x01\x14\x02\0|book\0\0\0\0mark", "a shortcut to a file, not the file itself"),
    (rb"(\xef\xbb\xbf)?\s*<(?i:!doctype html|html)", "a web page"),
)
_ANY_SIGNATURE = b"|".join(signature for signature, _ in _SIGNATURES)
_INSIDE_ZIP = (
    ("word/document.xml", "a Word document"),
    ("[Content_Types].xml", "an Office document"),
    ("META-INF/manifest.xml", "an OpenDocument file"),
    ("Index/Document.iwa", "a Pages document"),
)


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    return bool(re.match(_TAR, head, re.DOTALL))


def is_archive(head: bytes) -> bool:
    return is_zip(head) or is_tar(head)


def obstacle_of(kind: str) -> Obstacle:
    """An archive that we cannot open, or text typed into an LMS, may well hold the answer."""
    return "unopened" if "archive" in kind else "text-entry" if "web" in kind else "wrong-format"


def foreign_kind(head: bytes) -> str | None:
    if re.match(_ANY_SIGNATURE, head, re.DOTALL) is None:
        return None
    return next(kind for signature, kind in _SIGNATURES if re.match(signature, head, re.DOTALL))


def document_kind(names: list[str]) -> str | None:
    """Word and its like save a document as a zip."""
    return next((kind for name, kind in _INSIDE_ZIP if name in names), None)


def is_binary(text: str) -> bool:
    head = text[:2000]
    return len(re.findall(r"[\0-\x08\x0e-\x1a]", head)) > max(len(head) // 50, 2)
