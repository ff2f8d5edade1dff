"""Collects what a submission prints, until it is sent to the judge."""

import codecs
import io
from collections.abc import Callable
from typing import Any

GAP = "\n[... output left out ...]\n"


class Capture(io.BufferedIOBase):
    """The buffer behind `sys.stdout` or `sys.stderr` in a host. It never fills up or closes.

    Beyond `max_bytes` it keeps only the start and the end of the output. But if the callback
    `before_write` is set, nothing is dropped, and that callback is expected to empty the buffer.
    """

    def __init__(self, descriptor: int, max_bytes: int) -> None:
        self.before_write: Callable[[Capture], None] | None = None
        """A callback that runs before each write. It is set when no output may be dropped."""
        self._descriptor = descriptor
        self._half = max(max_bytes // 2, 1)
        self._kept = bytearray()
        self._is_cut = False
        self.has_text = False
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.text = io.TextIOWrapper(self, "utf-8", "backslashreplace", newline="\n")  # type: ignore[type-var]

    def write(self, data: Any) -> int:
        if self.before_write:
            self.before_write(self)
        self._kept += data
        self.has_text = True
        if len(self._kept) > 4 * self._half:
            self._trim()
        return len(data)

    @property
    def is_full(self) -> bool:
        """Return whether the buffer holds more than `max_bytes` of output."""
        return len(self._kept) > 2 * self._half

    def take(self) -> str:
        """Return the text written since the last call, and empty the buffer."""
        if not self._kept:
            return ""
        if self.is_full:
            self._trim()
        if self._is_cut:
            self._kept[self._half : self._half] = GAP.encode()
        kept, self._kept = self._kept, bytearray()
        self._is_cut = False
        self.has_text = False
        return self._decode(kept)

    def _trim(self) -> None:
        """Drop the middle of the buffer, unless the callback `before_write` is set."""
        if not self.before_write:
            del self._kept[self._half : -self._half]
            self._is_cut = True

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        pass
