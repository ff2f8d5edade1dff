"""Parses a notebook's JSON into cells."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


class DamagedNotebook(ValueError):
    """Raised for a text that is not the JSON of a notebook."""


@dataclass(frozen=True)
class Cell:
    """One cell of a notebook."""

    number: int
    """The cell's position in the notebook, counted from 1 over cells of every type."""
    type: str
    """Jupyter's name for the cell's type: "code", "markdown" or "raw"."""
    text: str
    data: Mapping[str, Any] = field(default_factory=dict)
    """The cell's whole JSON object, with its metadata and saved outputs."""

    def metadata(self, *keys: str) -> Any:
        """Return the value under these nested keys of the cell's metadata, or None."""
        return nested(self.data, "metadata", *keys)


def parse_notebook(text: str) -> tuple[Mapping[str, Any], list[Cell]]:
    """Return a notebook's JSON object and its cells. Raise DamagedNotebook if it has none."""
    try:
        notebook = json.loads(text)
        # Old notebooks keep their cells in a worksheet.
        listed = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        cells = [
            Cell(number, each["cell_type"], _text_of(each), each)
            for number, each in enumerate(listed, start=1)
        ]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise DamagedNotebook from None
    return notebook, cells


def nested(data: Any, *keys: str) -> Any:
    """Return the value under these nested keys of some JSON, or None if there is none."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def _text_of(cell: Any) -> str:
    text = "".join(cell.get("source", cell.get("input", "")))
    return text.replace("\r\n", "\n").replace("\r", "\n")
