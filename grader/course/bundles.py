"""The tests that a shared host is given, with the files around them. Never the reference."""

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
from grader.errors import UsageError, unreadable

SETTINGS = {
    "pytest.toml": b"",
    "pytest.ini": b"",
    "pyproject.toml": b"[tool.pytest",
    "tox.ini": b"[pytest]",
    "setup.cfg": b"[tool:pytest]",
}
"""The files that pytest takes its settings from, in order, and what each must hold to count."""
_UNCHECKED = (1).to_bytes(12, "little")
"""The header of a cached file that is used without a look at its source."""
_MOST_BYTES = 64 * 2**20
_KEPT_OPTIONS = re.compile(rb"(?m)^[^#;\n]*?(--(?:asyncio|import)-mode)[= ](\w+)")
"""Of `addopts`, only these change what a test does."""


@dataclass(frozen=True)
class Bundle:
    files: Mapping[str, bytes]
    """By their paths from the student's folder."""
    tests: tuple[str, ...]
    """Those of them that pytest is to collect."""
    is_visible: bool
    home: Path
    """The course's folder that they come from."""
    withheld: tuple[str, ...] = ()
    """Files of the suite's that hold the reference's code."""
    traced: tuple[str, ...] = ()
    """Files of which `grade new` wants to know whether anything opens them."""
    seeds_each_test: bool = False
    """Whether `random` is seeded as the judge seeds it, so that a test draws the same inputs."""

    @property
    def depth(self) -> int:
        """How many folders above the student's its files reach."""
        return max((name.split("/").count("..") for name in self.files), default=0)

    @property
    def settings(self) -> str:
        found = (n for n, sign in SETTINGS.items() if n in self.files and sign in self.files[n])
        return next(found, "")

    @property
    def options(self) -> list[str]:
        found = _KEPT_OPTIONS.findall(self.files.get(self.settings, b""))
        return [b"=".join(pair).decode() for pair in found]


def visible_bundle(exercise: Exercise) -> Bundle:
    """It holds only what a handout does, so all that its host says may be shown."""
    files = {**privacy.as_handed_out(exercise).data, **_read(exercise.visible_files)}
    tests, is_separate = tuple(exercise.visible_tests), exercise.spec.isolation == "separate"
    return Bundle(files, tests, True, exercise.public, seeds_each_test=is_separate)


def hidden_bundle(exercise: Exercise, opened: Collection[str] = ()) -> Bundle:
    """`opened` are the files elsewhere in the course that the suite was seen to open."""
    top, own = f"solutions/{exercise.id}/", {}
    for name, path in suite_files(exercise, opened).items():
        own[name.removeprefix(top) if name.startswith(top) else f"../../{name}"] = path
    own.pop(exercise.practice_file.name, None)
    own.pop(exercise.question_makers.name, None)
    files = _read({**exercise.visible_files, **own})
    codes = (name for name in files if name not in exercise.files and len(files[name]) < 2**20)
    withheld = tuple(name for name in codes if privacy.holds_reference(exercise, files[name]))
    tests = tuple(path.relative_to(exercise.private).as_posix() for path in exercise.suite)
    for name in set(withheld) & set(tests):
        raise UsageError(
            f"{exercise.private / name} holds the reference's code, and a submission can read "
            "the tests in a shared host. Take it out, and write the expected values in its place."
        )
    files = {name: data for name, data in files.items() if name not in withheld}
    files |= dict(filter(None, (_compiled(name, files[name]) for name in tests)))
    is_separate = exercise.spec.isolation == "separate"
    return Bundle(files, tests, False, exercise.private, withheld, seeds_each_test=is_separate)


def _compiled(name: str, data: bytes) -> tuple[str, bytes] | None:
    """The file that Python would cache for a test, so that not every host has to compile it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = compile(data, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return None  # The host says what is wrong with it.
    path = PurePosixPath(name)
    cached = path.parent / "__pycache__" / f"{path.stem}.{sys.implementation.cache_tag}.pyc"
    return str(cached), MAGIC_NUMBER + _UNCHECKED + marshal.dumps(code)


def _read(paths: Mapping[str, Path]) -> dict[str, bytes]:
    try:
        if sum(path.stat().st_size for path in paths.values()) > _MOST_BYTES:
            largest = max(paths.values(), key=lambda path: path.stat().st_size)
            raise UsageError(
                f"{largest}: the tests and their files are over {_MOST_BYTES // 2**20} MB, and "
                "every host gets a copy. Use smaller ones."
            )
        return {name: path.read_bytes() for name, path in paths.items()}
    except OSError as error:
        raise unreadable(error.filename, error) from None
