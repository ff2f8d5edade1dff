"""The user's cache folder. All that is in it can be worked out again."""

import os
import sys
import tempfile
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
