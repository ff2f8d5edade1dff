"""The user's cache folder, and caches in memory. All that is in them can be worked out again."""

import contextlib
import os
import sys
import tempfile
from functools import cached_property
from pathlib import Path


def cache_folder() -> Path:
    """Raises OSError. A user without a home gets a folder among the temporary files."""
    try:
        return home_cache_folder()
    except OSError:
        user = "" if sys.platform == "win32" else os.geteuid()
        return _own(Path(tempfile.gettempdir(), f"plygrade-cache{user}"))


def home_cache_folder() -> Path:
    """Raises OSError."""
    import platformdirs

    return _own(platformdirs.user_cache_path("plygrade", appauthor=False).absolute())


def _own(folder: Path) -> Path:
    folder.mkdir(0o755, parents=True, exist_ok=True)
    if sys.platform != "win32" and folder.lstat().st_uid != os.geteuid():
        raise PermissionError(f"someone else could have put a file in {folder}")
    return folder


def warm_caches(*things: object) -> None:
    """Fill in their cached properties here, or each judge that is forked would do so again."""
    for thing in things:
        for name, member in vars(type(thing)).items():
            if isinstance(member, cached_property) and name not in vars(thing):
                with contextlib.suppress(Exception):  # A judge that needs it will meet that again.
                    getattr(thing, name)
