"""The one folder that a host may write. Nothing in it is trusted."""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Mapping

MAX_BYTES = 16 * 2**20
MAX_ENTRIES = 1000


def fill(top: str, folder: str, files: Mapping[str, bytes]) -> tuple[int, int]:
    """Write files by their paths from `folder`, before any student code runs in `top`.

    Gives the bytes and entries that they take. Raises OSError if the disk is full.
    """
    folders = {top}
    os.makedirs(folder, exist_ok=True)
    for name, data in files.items():
        path = os.path.abspath(os.path.join(folder, name))
        if not path.startswith(top + os.sep):
            continue
        try:
            if (parent := os.path.dirname(path)) not in folders:
                os.makedirs(parent, exist_ok=True)
                while parent not in folders:
                    folders.add(parent)
                    parent = os.path.dirname(parent)
            with open(path, "wb") as file:
                file.write(data)
        except (OSError, ValueError, RecursionError) as error:
            # A name that this system cannot hold matters only to code that opens it.
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
    hand_over(top)
    return sum(map(len, files.values())), len(files) + len(folders) - 1


def is_overfull(folder: str, given: tuple[int, int] = (0, 0)) -> bool:
    """`given` are the bytes and entries that the judge put there."""
    size, entries = -given[0], -given[1]
    pending = [folder]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        with contextlib.suppress(FileNotFoundError):
                            size += entry.stat(follow_symlinks=False).st_size
                    if size >= MAX_BYTES or entries > MAX_ENTRIES:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # A folder made unreadable, or too deep to name, could hide anything.
    return False


def hand_over(folder: str) -> None:
    """If hosts run as another user, give that user what the judge has made in their folder."""
    if sys.platform == "linux" and (owner := os.stat(folder).st_uid) != os.geteuid():
        for _, folders, files, parent in os.fwalk(folder):
            for name in (*folders, *files):
                if (
                    os.stat(name, dir_fd=parent, follow_symlinks=False).st_nlink == 1
                    or name in folders
                ):
                    os.chown(name, owner, owner, dir_fd=parent, follow_symlinks=False)


def empty(folder: str) -> None:
    """Remove all that a host left, once it has ended.

    `shutil.rmtree` gives up on folders nested thousands deep or made without permissions.
    So subfolders are unlocked and moved to the top, and no path grows long.
    """
    while names := os.listdir(folder):
        for name in names:
            path = os.path.join(folder, name)
            if not _remove_file(path):
                for child in os.listdir(path):
                    if not _remove_file(inner := os.path.join(path, child)):
                        os.rename(inner, os.path.join(folder, os.urandom(12).hex()))
                os.rmdir(path)


def _remove_file(path: str) -> bool:
    """Remove a file or link. A folder is only unlocked."""
    status = os.lstat(path)
    # On Windows a junction looks like a folder, and its target is not ours to empty.
    if stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0):
        os.chmod(path, stat.S_IRWXU)
        return False
    if os.name == "nt" and stat.S_ISREG(status.st_mode):
        os.chmod(path, stat.S_IWRITE)
    os.unlink(path)
    return True


def remove(folder: str) -> None:
    with contextlib.suppress(OSError):
        empty(folder)
        os.rmdir(folder)
