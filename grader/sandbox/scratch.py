"""Fills, measures and empties the scratch folder, the only folder that a host may write to.

A student's code can put anything there, so nothing in it is trusted.
"""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Mapping

MAX_BYTES = 16 * 2**20
MAX_ENTRIES = 1000


def fill(top: str, folder: str, files: Mapping[str, bytes]) -> tuple[int, int]:
    """Write files into the scratch folder `top`, before any student code runs there.

    The keys of `files` are paths relative to `folder`. Paths that lead outside `top` are skipped.
    Return the number of bytes and of entries added. Raise OSError if the disk is full.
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
            # Skip a file whose name is invalid on this system. Only code that opens it will notice.
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
    give_to_host_user(top)
    return sum(map(len, files.values())), len(files) + len(folders) - 1


def is_overfull(folder: str, provided: tuple[int, int] = (0, 0)) -> bool:
    """Return whether a host has exceeded the limit on bytes or on entries in its folder.

    `provided` is the bytes and entries that the judge put there, which do not count.
    """
    provided_bytes, provided_entries = provided
    size, entries = -provided_bytes, -provided_entries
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


def give_to_host_user(folder: str) -> None:
    """If hosts run as another user, make that user the owner of everything in their folder.

    A file with several hard links is skipped, because it may also be a file outside the folder.
    """
    if sys.platform == "linux" and (owner := os.stat(folder).st_uid) != os.geteuid():
        for _, folders, files, parent in os.fwalk(folder):
            for name in (*folders, *files):
                links = os.stat(name, dir_fd=parent, follow_symlinks=False).st_nlink
                if links == 1 or name in folders:
                    os.chown(name, owner, owner, dir_fd=parent, follow_symlinks=False)


def empty(folder: str) -> None:
    """Remove everything that a host left in its folder. The host must have ended.

    `shutil.rmtree` fails on folders that are nested thousands deep or have no permissions. So each
    subfolder is given permissions and moved to the top, and no path ever grows long.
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
    """Remove a file or link and return True. For a folder, make it writable and return False."""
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
    """Remove a folder and all its contents, and ignore any error."""
    with contextlib.suppress(OSError):
        empty(folder)
        os.rmdir(folder)
