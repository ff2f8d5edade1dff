"""Applies Landlock and seccomp to a host on Linux, and reports whatever does not work here."""

import ctypes
import os
import struct
import sys
from typing import Any

from grader.sandbox.confinement import rlimits, usability

_PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 4, 38
_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # Version 3, this process.
_NO_CAPABILITIES = bytes(24)


class Confiner:
    """Builds the confinement rules once, in the template process, for each new host to apply.

    Several methods take a `kind` of host: None for Python, "shared" for one that also runs pytest,
    or a dict that describes how to start a JVM.
    """

    def __init__(self, library: list[str], settings: dict[str, Any]) -> None:
        """Build the rules for a Python host, and test them in a child process."""
        self.gaps: list[str] = []
        """The reasons why confinement is incomplete. The parts that do work are still applied."""
        self.missing: list[str] = []
        """The Python packages that confinement needs and lacks.

        They are kept apart from `gaps`, because only the grader can say how to install them.
        """
        libc = ctypes.CDLL(None, use_errno=True)
        self._prctl, self._capset = libc.prctl, libc.capset
        self._library, self._settings = library, settings
        self.has_shared = bool(settings["python"])
        self._rules: dict[str, list[Any]] = {"python": []}
        """The Landlock and seccomp rules for each kind of process."""
        self._problems: dict[str, str] = {}
        """For each kind of process, why it could not run a right program, or "" if it could."""
        self._user: int | None = None
        try:
            from grader.sandbox.confinement.landlock import FileRules

            roots = settings["packages"]["roots"]
            rules = FileRules.for_python(library, roots, settings["private"], settings["scratch"])
            self._rules["python"].append(rules)
        except ImportError:
            self.missing.append("py-landlock")
        except Exception:
            self.gaps.append("Landlock is not available (it needs Linux 5.13 or later, enabled)")
        try:
            from grader.sandbox.confinement.seccomp import CallRules

            self._rules["python"].append(CallRules())
        except ImportError:
            self.missing.append("pyseccomp")
        except Exception:
            self.gaps.append(
                "libseccomp is missing (install the package libseccomp2 or libseccomp)"
            )
        if not self._test_in_child(None):
            self._rules["python"].clear()
            if self._problems.pop("python"):  # The child was confined, but could not import.
                self.gaps.append(
                    f"Landlock refuses Python's own library in {sys.base_prefix} "
                    "(install Python on a Linux file system, and not on one like WSL's /mnt/c)"
                )
            else:
                self.gaps.append("this system does not let a process confine itself")
        if (self.gaps or self.missing) and settings["user"] is not None:
            self._user = user = settings["user"]
            os.chown(settings["scratch"], user, user)
            if not self._test_in_child(None):
                raise SystemExit(
                    f"Without Landlock, hosts run as user {user}, who cannot run Python."
                )

    @property
    def is_applied(self) -> bool:
        """Return whether hosts get at least one of Landlock and seccomp."""
        return bool(self._rules["python"])

    def change_user(self) -> None:
        """Switch this process to the fallback user, if confinement is incomplete and there is one.

        File permissions can then keep the host from reading the course.
        """
        if self._user is not None:
            os.setgroups([])
            os.setgid(self._user)
            os.setuid(self._user)
            rlimits.restrict_processes()

    def prepare(self, kind: Any) -> str:
        """Build and test the rules for a kind of host, unless that has been done already.

        Return an error message if such a host is refused something that a right program needs, else
        "".
        """
        if (name := _kind_name(kind)) not in self._rules:
            self._rules[name] = [
                rules.for_shared(self._library, self._settings)
                if name == "shared"
                else rules.for_jvm(kind, self._settings)
                for rules in self._rules["python"]
            ]
            if self.is_applied or self._user is not None:
                self._test_in_child(kind)
        return self._problems.get(name, "")

    def apply(self, kind: Any = None) -> None:
        """Confine the calling process. This cannot be undone."""
        if not self.is_applied:
            return
        zero, one = ctypes.c_ulong(0), ctypes.c_ulong(1)
        # Drop all capabilities, so that even root cannot raise a limit. Turn off core dumps, so
        # that a crash passes nothing to the system's crash reporter.
        if (
            self._prctl(_PR_SET_NO_NEW_PRIVS, one, zero, zero, zero)
            or self._capset(_CAPABILITY_HEADER, _NO_CAPABILITIES)
            or self._prctl(_PR_SET_DUMPABLE, zero, zero, zero, zero)
        ):
            raise OSError(ctypes.get_errno(), "cannot give up privileges")
        for rules in self._rules[_kind_name(kind)]:
            rules.apply()
        for kind_rules in self._rules.values():
            for rules in kind_rules:
                rules.close()

    def _test_in_child(self, kind: Any) -> bool:
        """Confine a child process, and record anything that it needs and cannot use.

        Return False if the child fails altogether. The test is necessary because a container may
        offer these system calls and then refuse them.
        """
        reads, writes = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                self.change_user()
                self.apply(kind)
                os.write(writes, os.fsencode(self._find_problem(kind)))
                if kind is None:
                    import colorsys  # noqa: F401  (any module that is not loaded yet)
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writes)
        with open(reads, "rb") as pipe:
            self._problems[_kind_name(kind)] = os.fsdecode(pipe.read())
        return os.waitpid(child, 0)[1] == 0

    def _find_problem(self, kind: Any) -> str:
        """Return a message about a path that a host needs and is refused, or "" if there is none.

        Call this in a confined child process.
        """
        settings, name = self._settings, _kind_name(kind)
        granted = [path for rules in self._rules[name] for path in getattr(rules, "readable", ())]
        if type(kind) is dict:
            home = os.path.realpath(kind["readable"][0])
            if path := usability.first_unreadable(_sample([home], granted)):
                return usability.unreadable_message(path, "the JDK")
        else:
            # A library folder may hold a stray file that only its owner can read.
            folders = [*self._library, os.path.join(sys.base_prefix, "lib"), "/lib", "/usr/lib"]
            library = _sample(list(map(os.path.realpath, folders)), granted)
            programs = [os.path.realpath(sys.executable)] if kind == "shared" else []
            if path := usability.first_unreadable([*library, *programs], only_public=True):
                return usability.unreadable_message(path, "Python")
            # If a package contains a private folder, only its other parts have been granted.
            for root in settings["packages"]["roots"]:
                if path := usability.first_unreadable(_sample([root], granted) or [root]):
                    return usability.unreadable_message(
                        path, "Plygrade's environment and its packages"
                    )
        if name != "compiler" and not usability.can_write(settings["scratch"]):
            return usability.unwritable_message(settings["scratch"])
        if kind == "shared" and usability.first_unreadable([settings["python"]]):
            return usability.unwritable_message(settings["python"])
        return ""


def _sample(folders: list[str], granted: list[str]) -> list[str]:
    """Return a few paths to test, to find out whether `folders` are readable.

    A folder that is in `granted` is returned itself. For the others, one granted path is returned
    from each parent folder: paths with one parent share a file system, and testing hundreds would
    slow every start.
    """
    prefixes = tuple(folder + os.sep for folder in folders)
    by_parent = {path.rpartition(os.sep)[0]: path for path in granted if path.startswith(prefixes)}
    return [*(folder for folder in folders if folder in granted), *by_parent.values()]


def _kind_name(kind: Any) -> str:
    """Return "python", "shared", "java" or "compiler" for a kind of host."""
    if type(kind) is dict:
        return "compiler" if kind["is_compiler"] else "java"
    return str(kind or "python")
