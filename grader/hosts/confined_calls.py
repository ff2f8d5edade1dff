"""Lets ordinary library code work in a confined host, where the kernel must refuse its calls.

None of this loosens the confinement: each function does by allowed means what was refused.
"""

import errno
import os
import sys
import threading
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any


def install(scratch: str) -> None:
    def is_own(path: Any) -> bool:
        return f"{os.fsdecode(os.path.realpath(path))}/".startswith(f"{scratch}/")

    calls = {name: _unless_refused(getattr(os, name), is_own) for name in ("chmod", "utime")}
    calls |= {name: _or_by_copying(getattr(os, name), is_own) for name in ("rename", "replace")}
    accessor = getattr(sys.modules.get("pathlib"), "_normal_accessor", None)  # Python 3.10.
    for name, call in calls.items():
        setattr(os, name, call)
        if accessor:
            setattr(accessor, name, call)
    vars(import_module("_multiprocessing"))["SemLock"] = _ThreadSemaphore


def _unless_refused(call: Callable[..., None], is_own: Callable[[Any], bool]) -> Any:
    """Landlock cannot limit a change of mode or time to one folder, so seccomp refuses them all.

    `shutil.copy` makes one. On the submission's own files it is passed over.
    """

    @wraps(call)
    def lenient(path: Any, *args: Any, **kwargs: Any) -> None:
        try:
            call(path, *args, **kwargs)
        except PermissionError:
            if type(path) is int or not is_own(path):
                raise
            os.stat(path)

    return lenient


def _or_by_copying(call: Callable[..., None], is_own: Callable[[Any], bool]) -> Any:
    """Before Linux 5.19, Landlock lets no file move to another folder."""

    @wraps(call)
    def move(src: Any, dst: Any, **kwargs: Any) -> None:
        try:
            call(src, dst, **kwargs)
        except OSError as error:
            if error.errno != errno.EXDEV or kwargs or not (is_own(src) and is_own(dst)):
                raise
            import shutil

            if os.path.isdir(src):
                shutil.copytree(src, dst, dirs_exist_ok=os.path.isdir(dst) and not os.listdir(dst))
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst)
                os.remove(src)

    return move


class _ThreadSemaphore:
    """The lock of `multiprocessing`, which a `ThreadPool` makes. The real one is a shared file."""

    SEM_VALUE_MAX = 2**31 - 1
    _RECURSIVE = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue, self.name, self.handle = kind, maxvalue, None, 0
        self._semaphore = threading.Semaphore(value)
        self._owner = self._held = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        is_again = self.kind == self._RECURSIVE and self._is_mine()
        if not (is_again or self._semaphore.acquire(block, timeout if block else None)):
            return False
        self._owner, self._held = threading.get_ident(), self._held + 1
        return True

    def release(self) -> None:
        if self.kind != self._RECURSIVE and self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._held -= 1
        if self.kind != self._RECURSIVE or not self._held:
            self._semaphore.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == threading.get_ident()

    def _get_value(self) -> int:
        return self._semaphore._value

    def _is_zero(self) -> bool:
        return not self._get_value()
