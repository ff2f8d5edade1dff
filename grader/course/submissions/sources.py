"""One file's bytes to Python text."""

import re
from typing import NoReturn

from grader.course.languages.source import Source
from grader.course.submissions import kinds, notebooks
from grader.course.submissions.files import File, refuse
from grader.decoding import decode

MAX_SOURCE = 2**20
MAX_NOTEBOOK = 20 * 2**20
_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:')


def read_source(file: File) -> Source:
    """Raises Rejected if the file is neither Python text nor a notebook."""
    data = file.read(MAX_SOURCE + 1)
    if kind := kinds.foreign_kind(data[:300]):
        _refuse_kind(file, kind)
    if kinds.is_zip(data):
        _refuse_kind(file, "a Word document" if b"word/" in data else "a document or archive")
    text, guess = decode(data)
    if _NOTEBOOK.match(text):
        if file.size > MAX_NOTEBOOK:
            refuse(
                file.path,
                "is a notebook over 20 MB. Clear its outputs and save it again",
                "past-limit",
            )
        if len(data) > MAX_SOURCE:
            text = decode(file.read(MAX_NOTEBOOK)).text
        source = notebooks.to_source(file.path, text)
        if len(source.text) > MAX_SOURCE:
            refuse(
                file.path,
                "holds over 1 MB of code. Remove what the exercise does not need",
                "past-limit",
            )
        return source
    if kinds.is_binary(text):
        refuse(file.path, "is binary data, not Python. Hand in the .py file itself", "unopened")
    if len(data) > MAX_SOURCE:
        refuse(
            file.path,
            "is over 1 MB, the limit for a source file. Hand in only the code",
            "past-limit",
        )
    if not text.strip():
        refuse(file.path, "is empty. Check that your work was saved", "empty")
    note = f"{file.path} is not UTF-8, so it was read as {guess}. Save it as UTF-8."
    return Source(file.path, text.rstrip("\0"), warnings=(note,) if guess else ())


def _refuse_kind(file: File, kind: str) -> NoReturn:
    refuse(
        file.path, f"is {kind}, not Python. Hand in the .py file itself", kinds.obstacle_of(kind)
    )
