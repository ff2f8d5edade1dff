"""Gathers the tests and data files that are sent to a shared host.

Such a set of files is called a bundle. A shared host runs pytest in the same process as the
submission, so a bundle never includes the reference.
"""

import marshal
import re
import sys
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath

from grader.course import privacy
from grader.course.exercise import Exercise
from grader.course.suite_files import suite_files
from grader.errors import UsageError, unreadable_error

PYTEST_CONFIG_FILES = {
    "pytest.toml": b"",
    "pytest.ini": b"",
    "pyproject.toml": b"[tool.pytest",
    "tox.ini": b"[pytest]",
    "setup.cfg": b"[tool:pytest]",
}
"""pytest's config files in order of priority, each with the text that it must contain to count."""
_UNCHECKED_PYC_HEADER = (1).to_bytes(12, "little")
"""What follows the magic number in a .pyc file that Python loads without checking its source."""
_MAX_BYTES = 64 * 2**20
_MAX_SEARCHED_BYTES = 2**20
"""Only files smaller than this are searched for the reference's code."""
_KEPT_OPTIONS = re.compile(rb"(?m)^[^#;\n]*?(--(?:asyncio|import)-mode)[= ](\w+)")
"""Matches the only options in pytest's `addopts` that change what a test does."""


@dataclass(frozen=True)
class Bundle:
    """A set of test files, and the other files that they need, for a shared host."""

    files: Mapping[str, bytes]
    """The contents of each file, by its path relative to the student's folder."""
    tests: tuple[str, ...]
    """The paths of the files that pytest should collect."""
    is_visible: bool
    home: Path
    """The folder of the course that the tests come from."""
    withheld: tuple[str, ...] = ()
    """The suite's files that were left out because they contain the reference's code."""
    traced: tuple[str, ...] = ()
    """The files that the host should report if anything opens them. `grade new` uses this."""
    seeds_each_test: bool = False
    """Whether to seed `random` as the judge does, so that each test draws the same inputs."""

    @property
    def depth(self) -> int:
        """How many folders up from the student's folder the bundle reaches: 2 for "../../a.txt"."""
        return max((name.split("/").count("..") for name in self.files), default=0)

    @property
    def settings(self) -> str:
        """The name of pytest's config file in this bundle, or "" if there is none."""
        for name, section in PYTEST_CONFIG_FILES.items():
            if name in self.files and section in self.files[name]:
                return name
        return ""

    @property
    def options(self) -> list[str]:
        """The command-line options for pytest that are taken from `addopts` in the config file."""
        found = _KEPT_OPTIONS.findall(self.files.get(self.settings, b""))
        return [b"=".join(pair).decode() for pair in found]


def visible_bundle(exercise: Exercise) -> Bundle:
    """Return an exercise's visible tests and their data files, to be sent to a shared host.

    These are all files that a handout has too, so all output of that host may be shown to a
    student.
    """
    files = {**privacy.as_handed_out(exercise).data, **_read_all(exercise.visible_files)}
    return Bundle(
        files,
        tuple(exercise.visible_tests),
        is_visible=True,
        home=exercise.public,
        seeds_each_test=exercise.spec.isolation == "separate",
    )


def hidden_bundle(exercise: Exercise, opened: Collection[str] = ()) -> Bundle:
    """Return an exercise's suite and the files that it needs, to be sent to a shared host.

    `opened` are the files elsewhere in the course that the suite opened in an earlier run.
    """
    prefix = f"solutions/{exercise.id}/"
    paths = {}
    for name, path in suite_files(exercise, opened).items():
        paths[name.removeprefix(prefix) if name.startswith(prefix) else f"../../{name}"] = path
    paths.pop(exercise.practice_file.name, None)
    paths.pop(exercise.question_makers.name, None)
    files = _read_all({**exercise.visible_files, **paths})
    withheld = tuple(
        name
        for name, data in files.items()
        if name not in exercise.files
        and len(data) < _MAX_SEARCHED_BYTES
        and privacy.holds_reference(exercise, data)
    )
    tests = tuple(path.relative_to(exercise.private).as_posix() for path in exercise.suite)
    for name in tests:
        if name in withheld:
            raise UsageError(
                f"{exercise.private / name} holds the reference's code, and a submission can read "
                "the tests in a shared host. Take it out, and write the expected values in its "
                "place."
            )
    files = {name: data for name, data in files.items() if name not in withheld}
    for name in tests:
        if bytecode := _bytecode_file(name, files[name]):
            cached_name, data = bytecode
            files[cached_name] = data
    return Bundle(
        files,
        tests,
        is_visible=False,
        home=exercise.private,
        withheld=withheld,
        seeds_each_test=exercise.spec.isolation == "separate",
    )


def _bytecode_file(name: str, data: bytes) -> tuple[str, bytes] | None:
    """Return the path and contents of a test's .pyc file, so that hosts need not compile it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = compile(data, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return None  # The host reports the error when it collects the file.
    path = PurePosixPath(name)
    cached = path.parent / "__pycache__" / f"{path.stem}.{sys.implementation.cache_tag}.pyc"
    return str(cached), MAGIC_NUMBER + _UNCHECKED_PYC_HEADER + marshal.dumps(code)


def _read_all(paths: Mapping[str, Path]) -> dict[str, bytes]:
    """Read the files to send to a host. Raise UsageError if they are unreadable or too large."""
    try:
        if sum(path.stat().st_size for path in paths.values()) > _MAX_BYTES:
            largest = max(paths.values(), key=lambda path: path.stat().st_size)
            raise UsageError(
                f"{largest}: the tests and their files are over {_MAX_BYTES // 2**20} MB, and "
                "every host gets a copy. Use smaller ones."
            )
        return {name: path.read_bytes() for name, path in paths.items()}
    except OSError as error:
        raise unreadable_error(error.filename, error) from None
