"""Locates the user's cache folder, and computes objects' cached properties ahead of time.

Everything in a cache can be computed again.
"""

import contextlib
import os
import sys
import tempfile
from functools import cached_property
from pathlib import Path


def cache_folder() -> Path:
    """Return Plygrade's cache folder, and create it if necessary.

    A user without a usable home folder gets one in the system's temporary folder. Raise OSError if
    that fails too.
    """
    try:
        return home_cache_folder()
    except OSError:
        user = "" if sys.platform == "win32" else os.geteuid()
        return _make_own_folder(Path(tempfile.gettempdir(), f"plygrade-cache{user}"))


def home_cache_folder() -> Path:
    """Return the cache folder in the user's home, and create it if necessary. May raise OSError."""
    import platformdirs

    return _make_own_folder(platformdirs.user_cache_path("plygrade", appauthor=False).absolute())


def _make_own_folder(folder: Path) -> Path:
    """Create a folder if it is missing. Raise PermissionError if another user owns it."""
    folder.mkdir(0o755, parents=True, exist_ok=True)
    if sys.platform != "win32" and folder.lstat().st_uid != os.geteuid():
        raise PermissionError(f"someone else could have put a file in {folder}")
    return folder


def warm_caches(*objects: object) -> None:
    """Compute every cached property of these objects now.

    Call this before forking judges, so that each of them need not compute the values again.
    """
    for each in objects:
        for name in _cached_properties(type(each)):
            with contextlib.suppress(Exception):  # A judge that needs the value gets the error.
                getattr(each, name)


def _cached_properties(cls: type) -> list[str]:
    return [
        name
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, cached_property)
    ]
