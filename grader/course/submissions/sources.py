"""Reads one file that was handed in as source code, or explains why it is not code."""

import re

from grader.course.languages.source import Source
from grader.course.notebooks.cells import Cell, DamagedNotebook, parse_notebook
from grader.course.submissions import file_types
from grader.course.submissions.files import File, refuse
from grader.decoding import decode

MAX_SOURCE = 2**20
MAX_NOTEBOOK = 20 * 2**20
_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:')


def read_source(file: File) -> Source:
    """Return the code in a source file or notebook. Raise Rejected for any other file.

    An empty file, and one that is over the size limit, are rejected too.
    """
    data = file.read(MAX_SOURCE + 1)
    file_type = file_types.identify(data[: file_types.HEAD_BYTES])
    if file_type is None and file_types.is_zip(data):
        file_type = file_types.identify_zip(data)
    if file_type:
        suffix = ".ipynb" if file.name.lower().endswith(".ipynb") else ".py"
        complaint = f"is {file_type.description}, not Python. Hand in the {suffix} file itself"
        refuse(file.path, complaint, file_type.obstacle)
    text, guessed_encoding = decode(data)
    if is_notebook(text):
        return _read_notebook(file, text, is_whole=len(data) <= MAX_SOURCE)
    if file_types.is_binary(text):
        refuse(file.path, "is binary data, not Python. Hand in the .py file itself", "unopened")
    if len(data) > MAX_SOURCE:
        complaint = "is over 1 MB, the limit for a source file. Hand in only the code"
        refuse(file.path, complaint, "past-limit")
    if not text.strip():
        refuse(file.path, "is empty. Check that your work was saved", "empty")
    warning = f"{file.path} is not UTF-8, so it was read as {guessed_encoding}. Save it as UTF-8."
    return Source(file.path, text.rstrip("\0"), warnings=(warning,) if guessed_encoding else ())


def is_notebook(text: str) -> bool:
    """Return whether a file's text starts like a Jupyter notebook, whatever the file's name."""
    return bool(_NOTEBOOK.match(text))


def _read_notebook(file: File, text: str, is_whole: bool) -> Source:
    """Return a notebook's code. `text` is what has been read so far, perhaps only its start."""
    from grader.course.notebooks.code import source_of

    if file.size > MAX_NOTEBOOK:
        complaint = "is a notebook over 20 MB. Clear its outputs and save it again"
        refuse(file.path, complaint, "past-limit")
    if not is_whole:
        text = decode(file.read(MAX_NOTEBOOK)).text
    try:
        _, cells = parse_notebook(text)
    except DamagedNotebook:
        refuse(file.path, "is a damaged notebook. Open it in Jupyter and save it again", "unopened")
    source = source_of(file.path, cells)
    if not (source.text.strip() or any(map(_is_from_a_master, cells))):
        refuse(file.path, "is a notebook without any code. Check that your work was saved", "empty")
    if len(source.text) > MAX_SOURCE:
        complaint = "holds over 1 MB of code. Remove what the exercise does not need"
        refuse(file.path, complaint, "past-limit")
    return source


def _is_from_a_master(cell: Cell) -> bool:
    """Return whether a cell is from a notebook exercise, in which all answers may be in words."""
    is_marked = cell.metadata("nbgrader") or cell.metadata("plygrade") or cell.metadata("otter")
    return bool(is_marked) or "BEGIN QUESTION" in cell.text
