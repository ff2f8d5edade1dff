"""Which files a host on Linux may touch: read the standard library, write its scratch folder."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import FileFinder
from itertools import chain
from typing import Any

import py_landlock
from py_landlock import AccessFs, abi

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_SCRATCH = (
    _READ
    | AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
_FILE_RIGHTS = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_ZONES = ("/etc/localtime", "/usr/share/zoneinfo", f"{sys.base_prefix}/share/zoneinfo")
_SYSTEM = ("/dev/urandom", "/etc/ld.so.cache", *_ZONES)
_TOOLS = ("/bin", "/usr/bin")
_FOR_TESTS = ("/usr/share/fonts", "/usr/lib/locale", "/etc/mime.types")
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


class FileRules:
    """Built once by the template, and applied by each host."""

    def __init__(self, readable: Iterable[str], scratch: str | None) -> None:
        version = py_landlock.get_abi_version()
        self._known = abi.get_supported_fs(version)
        self._descriptor = py_landlock.create_ruleset(
            py_landlock.RulesetAttr(
                self._known, abi.get_supported_net(version), abi.get_supported_scope(version)
            )
        )
        self.readable = list(readable)
        for root in self.readable:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                self._grant(root, _READ)
        self._grant(os.devnull, _FILE_RIGHTS)
        if scratch:
            self._grant(scratch, _SCRATCH)

    @classmethod
    def for_python(
        cls, library: list[str], packages: list[str], private: list[str], scratch: str
    ) -> "FileRules":
        private = [os.path.realpath(path) for path in private]
        rules = cls([*readable_roots(library, private), *_cover(packages, private)], scratch)
        for folder in library:
            _remember_listing(folder)
        return rules

    @classmethod
    def for_jvm(cls, jvm: dict[str, Any], settings: dict[str, Any]) -> "FileRules":
        """It may read the JDK, and run nothing but `java`. The compiler has no scratch folder."""
        private = [os.path.realpath(path) for path in settings["private"]]
        home = jvm["readable"][0]
        linked = [  # Debian keeps a JDK's settings in /etc.
            os.path.realpath(path)
            for top, _, names in chain(os.walk(f"{home}/conf"), os.walk(f"{home}/lib"))
            for name in names
            if os.path.islink(path := os.path.join(top, name))
        ]
        libraries = [*_shared_libraries(), *_shared_libraries_in(os.path.dirname(home))]
        readable = _cover([*jvm["readable"], *linked, *_SYSTEM, "/dev/random", *libraries], private)
        rules = cls(readable, None if jvm["is_compiler"] else settings["scratch"])
        for program in (jvm["command"][0], *(path for path in _mapped() if "/ld-" in path)):
            rules._grant(program, AccessFs.READ_FILE | AccessFs.EXECUTE)
        return rules

    @classmethod
    def for_shared(cls, library: list[str], settings: dict[str, Any]) -> "FileRules":
        """It may also start Python and the system's tools, which are then under the same rules."""
        private = [os.path.realpath(path) for path in settings["private"]]
        more = [*settings["packages"]["roots"], settings["python"], *_FOR_TESTS]
        rules = cls(
            [*readable_roots(library, private), *_cover(more, private)], settings["scratch"]
        )
        rules._grant(settings["scratch"], AccessFs.EXECUTE | AccessFs.MAKE_SYM)
        loaders = (path for path in _mapped() if "/ld-" in path)
        tools = _cover(list({os.path.realpath(each) for each in _TOOLS}), private)
        for program in filter(os.path.exists, (os.path.realpath(sys.executable), *loaders, *tools)):
            rules._grant(program, AccessFs.READ_FILE | AccessFs.EXECUTE)
        for folder in filter(os.path.isdir, library):  # A new Python has to list them.
            rules._grant(folder, AccessFs.READ_DIR)
        return rules

    def _grant(self, path: str, rights: AccessFs) -> None:
        if not os.path.isdir(path):
            rights &= _FILE_RIGHTS | AccessFs.EXECUTE
        descriptor = os.open(path, os.O_PATH)
        try:
            rule = py_landlock.PathBeneathAttr(rights & self._known, descriptor)
            py_landlock.add_rule(self._descriptor, rule)
        finally:
            os.close(descriptor)

    def apply(self) -> None:
        py_landlock.restrict_self(self._descriptor, None)

    def close(self) -> None:
        os.close(self._descriptor)  # Shared with the template: a rule added here would last.


def readable_roots(library: list[str], private: list[str]) -> Iterator[str]:
    """Paths that cover the standard library, none of which contains a private folder.

    Landlock cannot leave out a subfolder, and site-packages, where an installed course
    lives, is often inside the standard library's folder.
    """
    library = [os.path.realpath(folder) for folder in library]
    closed = private + [os.path.join(top, name) for top in library for name in _PACKAGE_FOLDERS]
    return _cover([*library, *map(os.path.realpath, _SYSTEM), *_shared_libraries()], closed)


def _cover(paths: list[str], closed: list[str]) -> Iterator[str]:
    pending, closed = list(paths), [path + os.sep for path in closed]
    while pending:
        path = pending.pop()
        prefix = path + os.sep
        if prefix.startswith(tuple(closed)):
            continue
        if not any(other.startswith(prefix) for other in closed):
            yield path
        elif os.path.isdir(path):
            with os.scandir(path) as listing:
                pending += [entry.path for entry in listing if not entry.is_symlink()]


def _mapped() -> set[str]:
    with contextlib.suppress(OSError), open("/proc/self/maps") as maps:
        return {line[line.index("/") :].strip() for line in maps if "/lib" in line}
    return set()


def _shared_libraries() -> Iterator[str]:
    """What the standard library's C modules may link to: zlib, SQLite and the like."""
    folders = {os.path.dirname(path) for path in _mapped() if _is_shared_library(path)}
    for folder in {os.path.join(sys.base_prefix, "lib"), *folders}:
        # One rule for the system's own folder: each further rule slows every host's start.
        is_systems = re.fullmatch(r"(/usr)?/lib/\w+-linux-\w+", folder)
        yield from [folder] if is_systems else _shared_libraries_in(folder)


def _shared_libraries_in(folder: str) -> Iterator[str]:
    with contextlib.suppress(OSError), os.scandir(os.path.realpath(folder)) as listing:
        for entry in listing:
            if _is_shared_library(entry.name) and entry.is_file(follow_symlinks=False):
                yield entry.path


def _is_shared_library(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.startswith("lib") and ".so" in name


def _remember_listing(folder: str) -> None:
    """Let `import` work in a folder that a host may not list.

    The right to list a folder would extend to site-packages inside it.
    """
    finder = sys.path_importer_cache.get(folder)
    if isinstance(finder, FileFinder):
        finder.find_spec("os")
        finder.invalidate_caches = lambda: None  # type: ignore[method-assign]
