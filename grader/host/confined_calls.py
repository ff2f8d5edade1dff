"""Patches the standard library so that ordinary code works inside a host's sandbox.

The sandbox has the kernel refuse some system calls that libraries use. Each replacement function
gets the same effect by allowed means, or skips a harmless step. None of this loosens the sandbox.
"""

import errno
import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any


def install(scratch: str) -> None:
    """Replace the functions of `os` and `multiprocessing` that would fail in a host's sandbox.

    `scratch` is the host's writable folder.
    """

    def is_in_scratch(path: Any) -> bool:
        return f"{os.fsdecode(os.path.realpath(path))}/".startswith(f"{scratch}/")

    calls = {
        name: _ignoring_refusal(getattr(os, name), is_in_scratch) for name in ("chmod", "utime")
    }
    calls |= {
        name: _with_copy_fallback(getattr(os, name), is_in_scratch)
        for name in ("rename", "replace")
    }
    accessor = getattr(sys.modules.get("pathlib"), "_normal_accessor", None)  # Python 3.10.
    for name, call in calls.items():
        setattr(os, name, call)
        if accessor:
            setattr(accessor, name, call)
    locks = import_module("_multiprocessing")
    vars(locks)["SemLock"] = _in_memory_semlock(locks.SemLock)


def prefer_forks() -> None:
    """Make `multiprocessing` fork its processes, and keep its shared memory out of /dev/shm.

    Its other start methods need sockets, and a sandboxed host can use neither those nor /dev/shm.
    """
    context = import_module("multiprocessing.context")
    context._default_context._default_context = context._concrete_contexts["fork"]
    import_module("multiprocessing.heap").Arena._dir_candidates = []


def _ignoring_refusal(call: Callable[..., None], is_in_scratch: Callable[[Any], bool]) -> Any:
    """Wrap `os.chmod` or `os.utime` to ignore a PermissionError in the host's writable folder.

    Landlock cannot limit those calls to one folder, so the sandbox's seccomp filter refuses them
    all. But ordinary code such as `shutil.copy` makes them.
    """

    @wraps(call)
    def lenient(path: Any, *args: Any, **kwargs: Any) -> None:
        try:
            call(path, *args, **kwargs)
        except PermissionError:
            if type(path) is int or not is_in_scratch(path):
                raise
            os.stat(path)

    return lenient


def _with_copy_fallback(call: Callable[..., None], is_in_scratch: Callable[[Any], bool]) -> Any:
    """Wrap `os.rename` or `os.replace` to copy and delete if the kernel refuses the move.

    Before Linux 5.19, Landlock lets no file move to another folder.
    """

    @wraps(call)
    def move(src: Any, dst: Any, **kwargs: Any) -> None:
        try:
            call(src, dst, **kwargs)
        except OSError as error:
            if (
                error.errno != errno.EXDEV
                or kwargs
                or not (is_in_scratch(src) and is_in_scratch(dst))
            ):
                raise
            import shutil

            if os.path.isdir(src):
                shutil.copytree(src, dst, dirs_exist_ok=os.path.isdir(dst) and not os.listdir(dst))
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst)
                os.remove(src)

    return move


def _in_memory_semlock(original: Any) -> Any:
    """Return a replacement for `multiprocessing`'s SemLock that lives in shared memory.

    The original is a file in /dev/shm, which a sandboxed host cannot create.
    """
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
