"""Collects what a submission prints, until it is sent to the judge."""

import codecs
import io
from collections.abc import Callable
from typing import Any

GAP = "\n[... output left out ...]\n"


class Capture(io.BufferedIOBase):
    """Stands behind `sys.stdout` or `sys.stderr`. It never fills up and cannot be closed.

    Past its cap it keeps only the start and the end, unless all of the output is wanted.
    """

    def __init__(self, descriptor: int, cap: int) -> None:
        self.send_on: Callable[[Capture], None] | None = None
        """Where all of the output is wanted, this is called before each write."""
        self._descriptor = descriptor
        self._half = max(cap // 2, 1)
        self._kept = bytearray()
        self._cut = self.has_text = False
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.text = io.TextIOWrapper(self, "utf-8", "backslashreplace", newline="\n")  # type: ignore[type-var]

    def write(self, data: Any) -> int:
        if self.send_on:
            self.send_on(self)
        self._kept += data
        self.has_text = True
        if len(self._kept) > 4 * self._half:
            self._trim()
        return len(data)

    @property
    def is_full(self) -> bool:
        return len(self._kept) > 2 * self._half

    def take(self) -> str:
        """What was written since the last time."""
        if not self._kept:
            return ""
        if self.is_full:
            self._trim()
        if self._cut:
            self._kept[self._half : self._half] = GAP.encode()
        kept, self._kept, self._cut = self._kept, bytearray(), False
        self.has_text = False
        return self._decode(kept)

    def _trim(self) -> None:
        if not self.send_on:
            del self._kept[self._half : -self._half]
            self._cut = True

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        pass
