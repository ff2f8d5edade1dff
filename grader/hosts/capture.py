"""Keeps the start and the end of what a submission prints."""

import io
from typing import Any

GAP = "\n[... output left out ...]\n"


class Capture(io.BufferedIOBase):
    """Stands behind `sys.stdout` or `sys.stderr`. It never fills up and cannot be closed."""

    def __init__(self, descriptor: int, cap: int) -> None:
        self._descriptor = descriptor
        self._half = max(cap // 2, 1)
        self._kept = bytearray()
        self._cut = False
        self.text = io.TextIOWrapper(self, "utf-8", "backslashreplace", newline="\n")  # type: ignore[type-var]

    def write(self, data: Any) -> int:
        self._kept += data
        if len(self._kept) > 4 * self._half:
            self._trim()
        return len(data)

    def take(self) -> str:
        """What was written since the last time."""
        if not self._kept:
            return ""
        if len(self._kept) > 2 * self._half:
            self._trim()
        if self._cut:
            self._kept[self._half : self._half] = GAP.encode()
        text = self._kept.decode("utf-8", "replace")
        self._kept.clear()
        self._cut = False
        return text

    def _trim(self) -> None:
        del self._kept[self._half : -self._half]
        self._cut = True

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        pass
