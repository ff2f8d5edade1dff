"""Splits a file that was handed in into blocks of code, prose, output and pictures.

Only text, and pictures in PNG or JPEG, come out. A notebook's saved HTML and scripts never do.
"""

import base64
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from grader.course.languages.source import Rejected
from grader.course.notebooks.cells import DamagedNotebook, parse_notebook
from grader.course.submissions import file_types
from grader.course.submissions.files import File
from grader.course.submissions.sources import MAX_NOTEBOOK, MAX_SOURCE, is_notebook
from grader.decoding import decode

_PICTURE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
_MAX_PICTURE_BYTES = 5 * 2**20
_MAX_OUTPUT_LENGTH = 10_000
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_SNIFFED_BYTES = 2000


class Block(NamedTuple):
    """One part of a file, as a page shows it."""

    kind: Literal["code", "prose", "output", "picture", "note"]
    text: str
    """The text. For prose it is Markdown, and for a picture a `data:` URL. A note is our own."""
    first_line: int = 0
    """For code: the number of its first line. In a notebook, the code cells are counted together.
    """
    cell: int = 0
    """The number of the notebook cell that the block belongs to, or 0 in any other file."""


def blocks_of(file: File) -> list[Block]:
    """Return a file's blocks. A file that cannot be shown gives one note, which says why."""
    try:
        head = file.read(_SNIFFED_BYTES)
        if head.startswith(tuple(_PICTURE_TYPES)):
            return [_picture(file.read(_MAX_PICTURE_BYTES + 1))]
        file_type = file_types.identify(head[: file_types.HEAD_BYTES])
        if file_type is None and file_types.is_zip(head):
            file_type = file_types.identify_zip(head)
        if file_type and file_type.obstacle != "text-entry":
            return [Block("note", f"This is {file_type.description}.")]
        text = decode(file.read(MAX_SOURCE)).text
        if is_notebook(text):
            return _notebook_blocks(file, text)
    except Rejected as rejected:
        return [Block("note", str(rejected))]
    if file_types.is_binary(text):
        return [Block("note", "This file is not text.")]
    if file.size > MAX_SOURCE:
        return [Block("code", text, 1), Block("note", "Only the first megabyte is shown.")]
    return [Block("code", text, 1)]


def _notebook_blocks(file: File, start: str) -> list[Block]:
    """Return a notebook's blocks. `start` is the text that has been read, perhaps not all of it."""
    if file.size > MAX_NOTEBOOK:
        return [Block("note", "This notebook is over 20 MB, which is too large to show.")]
    text = decode(file.read(MAX_NOTEBOOK)).text if file.size > MAX_SOURCE else start
    try:
        _, cells = parse_notebook(text)
    except DamagedNotebook:
        return [Block("note", "This notebook is damaged.")]
    blocks, line = [], 1
    for cell in cells:
        if cell.type == "code":
            blocks.append(Block("code", cell.text, line, cell.number))
            line += cell.text.count("\n") + 1
        else:
            kind: Literal["prose", "output"] = "output" if cell.type == "raw" else "prose"
            blocks.append(Block(kind, cell.text, cell=cell.number))
        blocks += (each._replace(cell=cell.number) for each in _saved_blocks(cell.data))
    return blocks


def _saved_blocks(cell: Any) -> Iterator[Block]:
    """Yield a cell's saved outputs, and the pictures that were pasted into it."""
    try:
        for output in cell.get("outputs") or ():
            if "ename" in output:
                yield _output(f"{output['ename']}: {output.get('evalue', '')}")
            elif "text" in output:
                yield _output("".join(output["text"]))
            else:
                yield _best_form(output.get("data", {}))
        yield from map(_best_form, (cell.get("attachments") or {}).values())
    except (ValueError, TypeError, LookupError, AttributeError):
        yield Block("note", "A saved output is damaged.")


def _best_form(forms: Any) -> Block:
    """Return the block for an output that was saved in several forms, given by their media type."""
    for media_type in _PICTURE_TYPES.values():
        if media_type in forms:
            return _picture(base64.b64decode("".join(forms[media_type])))
    if "text/plain" in forms:
        return _output("".join(forms["text/plain"]))
    return Block("note", "An output that is neither text nor a PNG or JPEG picture is left out.")


def _output(text: str) -> Block:
    text = _TERMINAL_COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > _MAX_OUTPUT_LENGTH:
        text = f"{text[:_MAX_OUTPUT_LENGTH]}\n[... the rest is left out ...]"
    return Block("output", text)


def _picture(data: bytes) -> Block:
    """Return the block for a picture. Its type comes from its bytes, whatever it claims to be."""
    if len(data) > _MAX_PICTURE_BYTES:
        return Block("note", "A picture of over 5 MB is left out.")
    for signature, media_type in _PICTURE_TYPES.items():
        if data.startswith(signature):
            return Block("picture", f"data:{media_type};base64,{base64.b64encode(data).decode()}")
    return Block("note", "A damaged picture is left out.")
