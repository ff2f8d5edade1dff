"""Searches a script's output for what an example's `prints` asks for, while the output arrives.

The host marks each place where the script reads its input. That shows which text is a prompt.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.host.surroundings import READ_MARK


class _Progress(NamedTuple):
    """How much of one block has been printed, with each line behind the same indentation."""

    lines: tuple[str, ...]
    indent: str


class OutputSearch:
    """Finds out whether a script prints one of some blocks. A block has one line or several.

    Its lines must be printed in order, each as a whole line, and other lines may come between them.
    Spaces at the end of a line do not count. Neither does an indentation that all its lines have.
    """

    def __init__(self, blocks: Iterable[str], max_line_length: int) -> None:
        self._blocks = [tuple(map(str.rstrip, block.split("\n"))) for block in blocks]
        self._max_line_length = max_line_length
        self._counts: dict[_Progress, int] = {}
        """How many lines have been found, for each block whose first line has been."""
        self._unfinished_line = ""
        self._has_read = False

    def feed(self, text: str) -> None:
        """Search the next piece of the output."""
        if not self._blocks:
            return
        *lines, unfinished = (self._unfinished_line + text).split("\n")
        self._unfinished_line = unfinished[-self._max_line_length :]
        for line in lines:
            self._search_line(line)

    def finish(self) -> bool:
        """Search the output's last line, and return whether one of the blocks is complete."""
        self._search_line(self._unfinished_line)
        self._unfinished_line = ""
        return any(count == len(each.lines) for each, count in self._counts.items())

    def lines_found(self) -> int:
        """Return how many lines were found of the block that came furthest."""
        return max(self._counts.values(), default=0)

    def _search_line(self, line: str) -> None:
        readings = [each.rstrip() for each in self._readings(line)]
        for progress, count in self._counts.items():
            if count < len(progress.lines):
                wanted = progress.indent + progress.lines[count]
                if wanted.rstrip() in readings:
                    self._counts[progress] += 1
        for lines in self._blocks:
            for reading in readings:
                indent = reading.removesuffix(lines[0])
                if reading.endswith(lines[0]) and not indent.strip():
                    self._counts.setdefault(_Progress(lines, indent), 1)

    def _readings(self, line: str) -> Iterator[str]:
        """Yield a line as it was printed, and then without what may be prompts.

        Text before a read may be a prompt, but it may also be a part of the answer, as when a
        script prints each result with `end=" "`. So the line is tried whole, without the text
        before the script's first read, and without the text before the line's last read.
        """
        pieces = line.split(READ_MARK)
        yield "".join(pieces)
        if len(pieces) > 1:
            if not self._has_read:
                yield "".join(pieces[1:])
            self._has_read = True
            yield pieces[-1]
