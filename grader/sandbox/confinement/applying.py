"""Puts a host on Linux under Landlock and seccomp, and says honestly if that fails."""

import ctypes
import os
import struct
import sys
from typing import Any

from grader.sandbox.confinement import rlimits, usability

_PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 4, 38
_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # Version 3, this process.


class Confinement:
    def __init__(self, library: list[str], settings: dict[str, Any]) -> None:
        self.gaps: list[str] = []
        """Why confinement is less than full. Whatever does work is still applied."""
        self.missing: list[str] = []
        """The packages that it lacks. They are gaps too, but only the grader can word the fix."""
        libc = ctypes.CDLL(None, use_errno=True)
        self._prctl, self._capset = libc.prctl, libc.capset
        self._library, self._settings = library, settings
        self.has_shared = bool(settings["python"])
        self._steps: dict[str, list[Any]] = {"python": []}
        """The rules for each kind of process."""
        self._problems: dict[str, str] = {}
        """For each kind of process, why it could not run a right program. Empty if it could."""
        self._user: int | None = None
        try:
            from grader.sandbox.confinement.landlock import FileRules

            roots = settings["packages"]["roots"]
            rules = FileRules.for_python(library, roots, settings["private"], settings["scratch"])
            self._steps["python"].append(rules)
        except ImportError:
            self.missing.append("py-landlock")
        except Exception:
            self.gaps.append("Landlock is not available (it needs Linux 5.13 or later, enabled)")
        try:
            from grader.sandbox.confinement.seccomp import CallRules

            self._steps["python"].append(CallRules())
        except ImportError:
            self.missing.append("pyseccomp")
        except Exception:
            self.gaps.append(
                "libseccomp is missing (install the package libseccomp2 or libseccomp)"
            )
        if not self._try(None):
            self._steps["python"].clear()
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
            if not self._try(None):
                raise SystemExit(
                    f"Without Landlock, hosts run as user {user}, who cannot run Python."
                )

    @property
    def is_applied(self) -> bool:
        return bool(self._steps["python"])

    def change_user(self) -> None:
        """Short of confinement, file permissions can keep a host from the course."""
        if self._user is not None:
            os.setgroups([])
            os.setgid(self._user)
            os.setuid(self._user)
            rlimits.restrict_processes()

    def prepare(self, kind: Any) -> str:
        """`kind` is None, "shared", or how to start a JVM. Its rules are made when first needed.

        Returns a message if such a host is refused something that a right program needs.
        """
        if (name := _name_of(kind)) not in self._steps:
            self._steps[name] = [
                rules.for_shared(self._library, self._settings)
                if name == "shared"
                else rules.for_jvm(kind, self._settings)
                for rules in self._steps["python"]
            ]
            if self.is_applied or self._user is not None:
                self._try(kind)
        return self._problems.get(name, "")

    def apply(self, kind: Any = None) -> None:
        """Confine the calling process, for good."""
        if not self.is_applied:
            return
        zero, one = ctypes.c_ulong(0), ctypes.c_ulong(1)
        # Without its capabilities, root can raise no limit. Without a core dump, a crash
        # hands nothing to the system's crash reporter.
        if (
            self._prctl(_PR_SET_NO_NEW_PRIVS, one, zero, zero, zero)
            or self._capset(_CAPABILITY_HEADER, bytes(24))
            or self._prctl(_PR_SET_DUMPABLE, zero, zero, zero, zero)
        ):
            raise OSError(ctypes.get_errno(), "cannot give up privileges")
        for rules in self._steps[_name_of(kind)]:
            rules.apply()
        for steps in self._steps.values():
            for rules in steps:
                rules.close()

    def _try(self, kind: Any) -> bool:
        """Confine a child, and note what it cannot use. False if it cannot even run Python.

        A container may offer these calls and then refuse them.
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
            self._problems[_name_of(kind)] = os.fsdecode(pipe.read())
        return os.waitpid(child, 0)[1] == 0

    def _find_problem(self, kind: Any) -> str:
        """In a confined child: a message about something that a host needs and is refused."""
        settings, name = self._settings, _name_of(kind)
        granted = [path for rules in self._steps[name] for path in getattr(rules, "readable", ())]
        if type(kind) is dict:
            home = os.path.realpath(kind["readable"][0])
            if path := usability.first_unreadable(_sample([home], granted)):
                return usability.say_unreadable(path, "the JDK")
        else:
            # A library folder may hold a stray file that only its owner can read.
            folders = [*self._library, os.path.join(sys.base_prefix, "lib"), "/lib", "/usr/lib"]
            library = _sample(list(map(os.path.realpath, folders)), granted)
            programs = [os.path.realpath(sys.executable)] if kind == "shared" else []
            if path := usability.first_unreadable([*library, *programs], only_public=True):
                return usability.say_unreadable(path, "Python")
            # A package that holds a private folder is granted in parts.
            for root in settings["packages"]["roots"]:
                if path := usability.first_unreadable(_sample([root], granted) or [root]):
                    return usability.say_unreadable(path, "Plygrade's environment and its packages")
        if name != "compiler" and not usability.can_write(settings["scratch"]):
            return usability.say_unwritable(settings["scratch"])
        if kind == "shared" and usability.first_unreadable([settings["python"]]):
            return usability.say_unwritable(settings["python"])
        return ""


def _sample(folders: list[str], granted: list[str]) -> list[str]:
    """The folders that are granted whole, and for the others a few of their granted parts.

    Paths that lie side by side share a file system, and trying hundreds would slow every start.
    """
    prefixes = tuple(folder + os.sep for folder in folders)
    by_parent = {path.rpartition(os.sep)[0]: path for path in granted if path.startswith(prefixes)}
    return [*(folder for folder in folders if folder in granted), *by_parent.values()]


def _name_of(kind: Any) -> str:
    if type(kind) is dict:
        return "compiler" if kind["is_compiler"] else "java"
    return str(kind or "python")
