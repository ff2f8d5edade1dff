"""One file's bytes to Python text."""

import re

from grader.decoding import decode
from grader.languages.source import Source
from grader.submissions import kinds, notebooks
from grader.submissions.files import File, refuse

MAX_SOURCE = 2**20
MAX_NOTEBOOK = 20 * 2**20
_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:')


def read_source(file: File) -> Source:
    """Raises Rejected if the file is neither Python text nor a notebook."""
    data = file.read(MAX_SOURCE + 1)
    if kind := kinds.foreign_kind(data[:300]):
        refuse(file.path, f"is {kind}, not Python. Hand in the .py file itself")
    if kinds.is_zip(data):
        kind = "a Word document" if b"word/" in data else "a document or archive"
        refuse(file.path, f"is {kind}, not Python. Hand in the .py file itself")
    text, guess = decode(data)
    if _NOTEBOOK.match(text):
        if file.size > MAX_NOTEBOOK:
            refuse(file.path, "is a notebook over 20 MB. Clear its outputs and save it again")
        if len(data) > MAX_SOURCE:
            text = decode(file.read(MAX_NOTEBOOK)).text
        source = notebooks.to_source(file.path, text)
        if len(source.text) > MAX_SOURCE:
            refuse(file.path, "holds over 1 MB of code. Remove what the exercise does not need")
        return source
    if kinds.is_binary(text):
        refuse(file.path, "is binary data, not Python. Hand in the .py file itself")
    if len(data) > MAX_SOURCE:
        refuse(file.path, "is over 1 MB, the limit for a source file. Hand in only the code")
    if not text.strip():
        refuse(file.path, "is empty. Check that your work was saved")
    note = f"{file.path} is not UTF-8, so it was read as {guess}. Save it as UTF-8."
    return Source(file.path, text.rstrip("\0"), warnings=(note,) if guess else ())
