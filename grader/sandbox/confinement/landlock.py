"""Uses Linux's Landlock to limit which files a host may use.

A host may read the standard library and the allowed packages, and write only to its scratch folder.
"""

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
    """A Landlock rule set. The template process builds it once, and each host applies it."""

    def __init__(self, readable: Iterable[str], scratch: str | None) -> None:
        """Build rules that allow reading the `readable` paths and writing in `scratch` if given."""
        version = py_landlock.get_abi_version()
        self._supported_rights = abi.get_supported_fs(version)
        self._descriptor = py_landlock.create_ruleset(
            py_landlock.RulesetAttr(
                self._supported_rights,
                abi.get_supported_net(version),
                abi.get_supported_scope(version),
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
        """Return the rules for a Python host, which may read nothing in the `private` folders."""
        private = [os.path.realpath(path) for path in private]
        rules = cls(
            [*readable_roots(library, private), *_paths_excluding(packages, private)], scratch
        )
        for folder in library:
            _cache_listing(folder)
        return rules

    @classmethod
    def for_jvm(cls, jvm: dict[str, Any], settings: dict[str, Any]) -> "FileRules":
        """Return the rules for a JVM, which may read the JDK and execute no program but `java`.

        The Java compiler gets no scratch folder.
        """
        private = [os.path.realpath(path) for path in settings["private"]]
        home = jvm["readable"][0]
        linked = [  # Debian keeps a JDK's settings in /etc.
            os.path.realpath(path)
            for top, _, names in chain(os.walk(f"{home}/conf"), os.walk(f"{home}/lib"))
            for name in names
            if os.path.islink(path := os.path.join(top, name))
        ]
        libraries = [*_shared_libraries(), *_shared_libraries_in(os.path.dirname(home))]
        readable = _paths_excluding(
            [*jvm["readable"], *linked, *_SYSTEM, "/dev/random", *libraries], private
        )
        rules = cls(readable, None if jvm["is_compiler"] else settings["scratch"])
        for program in (
            jvm["command"][0],
            *(path for path in _mapped_libraries() if "/ld-" in path),
        ):
            rules._grant(program, AccessFs.READ_FILE | AccessFs.EXECUTE)
        return rules

    @classmethod
    def for_shared(cls, library: list[str], settings: dict[str, Any]) -> "FileRules":
        """Return the rules for a shared host, which runs pytest beside the student's code.

        It may also start Python and the system's tools, which then run under the same rules.
        """
        private = [os.path.realpath(path) for path in settings["private"]]
        extra = [*settings["packages"]["roots"], settings["python"], *_FOR_TESTS]
        rules = cls(
            [*readable_roots(library, private), *_paths_excluding(extra, private)],
            settings["scratch"],
        )
        rules._grant(settings["scratch"], AccessFs.EXECUTE | AccessFs.MAKE_SYM)
        loaders = (path for path in _mapped_libraries() if "/ld-" in path)
        tools = _paths_excluding(list({os.path.realpath(each) for each in _TOOLS}), private)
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
            rule = py_landlock.PathBeneathAttr(rights & self._supported_rights, descriptor)
            py_landlock.add_rule(self._descriptor, rule)
        finally:
            os.close(descriptor)

    def apply(self) -> None:
        """Restrict the calling process and its future children to these rules."""
        py_landlock.restrict_self(self._descriptor, None)

    def close(self) -> None:
        os.close(self._descriptor)  # Or a host could add rules that all later hosts would get.


def readable_roots(library: list[str], private: list[str]) -> Iterator[str]:
    """Return paths that cover the standard library but no private folder or site-packages.

    Landlock cannot exclude a subfolder, and site-packages, where an installed course lives, is
    often inside the standard library's folder.
    """
    library = [os.path.realpath(folder) for folder in library]
    excluded = private + [os.path.join(top, name) for top in library for name in _PACKAGE_FOLDERS]
    return _paths_excluding(
        [*library, *map(os.path.realpath, _SYSTEM), *_shared_libraries()], excluded
    )


def _paths_excluding(paths: list[str], excluded: list[str]) -> Iterator[str]:
    """Yield paths that cover everything in `paths` except the `excluded` folders.

    A folder that contains an excluded one is replaced by its entries, without symbolic links.
    """
    pending = list(paths)
    excluded = [path + os.sep for path in excluded]
    while pending:
        path = pending.pop()
        prefix = path + os.sep
        if prefix.startswith(tuple(excluded)):
            continue
        if not any(other.startswith(prefix) for other in excluded):
            yield path
        elif os.path.isdir(path):
            with os.scandir(path) as listing:
                pending += [entry.path for entry in listing if not entry.is_symlink()]


def _mapped_libraries() -> set[str]:
    """Return the paths of the library files that are mapped into this process's memory."""
    with contextlib.suppress(OSError), open("/proc/self/maps") as maps:
        return {line[line.index("/") :].strip() for line in maps if "/lib" in line}
    return set()


def _shared_libraries() -> Iterator[str]:
    """Yield the paths of the shared libraries, such as zlib, that Python's C modules may load."""
    folders = {os.path.dirname(path) for path in _mapped_libraries() if _is_shared_library(path)}
    for folder in {os.path.join(sys.base_prefix, "lib"), *folders}:
        # The system's library folder gets a single rule, as each rule slows every host's start.
        is_system_folder = re.fullmatch(r"(/usr)?/lib/\w+-linux-\w+", folder)
        if is_system_folder:
            yield folder
        else:
            yield from _shared_libraries_in(folder)


def _shared_libraries_in(folder: str) -> Iterator[str]:
    with contextlib.suppress(OSError), os.scandir(os.path.realpath(folder)) as listing:
        for entry in listing:
            if _is_shared_library(entry.name) and entry.is_file(follow_symlinks=False):
                yield entry.path


def _is_shared_library(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.startswith("lib") and ".so" in name


def _cache_listing(folder: str) -> None:
    """Make the import system cache a folder's listing for good, since a host may not list it.

    Landlock's right to list the folder would extend to site-packages inside it.
    """
    finder = sys.path_importer_cache.get(folder)
    if isinstance(finder, FileFinder):
        finder.find_spec("os")
        finder.invalidate_caches = lambda: None  # type: ignore[method-assign]
