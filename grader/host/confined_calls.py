"""Lets ordinary library code work in a confined host, where the kernel must refuse its calls.

None of this loosens the confinement: each function does by allowed means what was refused.
"""

import errno
import os
import sys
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
    locks = import_module("_multiprocessing")
    vars(locks)["SemLock"] = _in_memory(locks.SemLock)


def prefer_forks() -> None:
    """The other ways in which `multiprocessing` starts and shares need sockets, or /dev/shm."""
    context = import_module("multiprocessing.context")
    context._default_context._default_context = context._concrete_contexts["fork"]
    import_module("multiprocessing.heap").Arena._dir_candidates = []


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


def _in_memory(original: Any) -> Any:
    """The lock of `multiprocessing`, in memory that forks share. Its own is a file in /dev/shm."""
    import ctypes
    import mmap

    initialise, pages = ctypes.CDLL(None).sem_init, []

    def make(kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        initialise(ctypes.c_void_p(address), 1, value)
        return original._rebuild(address, kind, maxvalue, None)

    vars(make)["SEM_VALUE_MAX"] = original.SEM_VALUE_MAX
    return make
