"""Checks the size and depth of a YAML file before any object is built from it.

Without this, a small file with many aliases could use up all memory.
"""

from typing import Any, NamedTuple

import yaml

MAX_NESTING = 200
MAX_VALUES = 200_000
MAX_REPEATED = 1_000_000
"""How much all aliases together may add to a file, counting each value and each character as 1."""


class PastLimit(Exception):
    """A YAML file is too large or too deeply nested. `line` is where the limit was exceeded."""

    def __init__(self, event: Any, message: str) -> None:
        super().__init__(message)
        self.line: int = event.start_mark.line + 1


class _Size(NamedTuple):
    """The size of a YAML node, with its aliases expanded."""

    values: int
    characters: int
    height: int


def load_plain(text: str) -> Any:
    """Parse another tool's YAML into plain values. Raise ValueError if that fails."""
    try:
        check(text, yaml.SafeLoader)
        return yaml.safe_load(text)
    except (yaml.YAMLError, PastLimit) as error:
        raise ValueError(getattr(error, "problem", None) or error) from None


def check(text: str, loader: Any, max_values: int = MAX_VALUES) -> None:
    """Raise PastLimit if a YAML text is too large or too deeply nested.

    An alias counts as everything that it expands to. Invalid YAML raises the parser's own error.
    """
    anchors: dict[str, _Size | None] = {}  # None until the anchor's collection has ended.
    # For each collection that has not ended: its anchor, and the two counts at its start.
    opened: list[tuple[str | None, int, int]] = []
    heights = [0]  # The height of the tallest item so far, in each of those collections.
    values = characters = repeated = 0
    for event in yaml.parse(text, loader):
        height = 0
        if isinstance(event, yaml.ScalarEvent):
            values += 1
            characters += len(event.value)
            if event.anchor:
                anchors[event.anchor] = _Size(1, len(event.value), 0)
        elif isinstance(event, yaml.AliasEvent):
            size = anchors.get(event.anchor or "", _Size(1, 0, 0))
            if size is None:
                raise PastLimit(event, "this alias refers to itself. Write the value out.")
            values += size.values
            characters += size.characters
            repeated += size.values + size.characters
            height = size.height
            if repeated > MAX_REPEATED or values > max_values:
                raise PastLimit(event, "the file's aliases expand too far. Write the values out.")
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            heights.append(0)
            values += 1
            if event.anchor:
                anchors[event.anchor] = None
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            height = heights.pop() + 1
            if anchor:
                size = _Size(values - values_before, characters - characters_before, height)
                anchors[anchor] = size
        if height > heights[-1]:
            heights[-1] = height
        if len(opened) + height > MAX_NESTING:
            message = f"the file is nested too deeply, past {MAX_NESTING} levels. Flatten it."
            raise PastLimit(event, message)
        if values > max_values:
            message = f"the file holds over {max_values:,} values. Move large data out of it."
            raise PastLimit(event, message)
