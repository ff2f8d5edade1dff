"""Finds the files that a suite uses without naming them, by running it among all that lies around.

A suite that looks for its cases with a pattern would otherwise find none, and pass any program.
"""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from grader.causes import Stopped, Uncrossable
from grader.course import privacy
from grader.course.bundles import Bundle, hidden_bundle, visible_bundle
from grader.course.exercise import Exercise
from grader.course.suite_files import MARKS_OF_OTHER_FOLDERS
from grader.errors import UsageError
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.shared_tests import SharedTests
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import load_own

_MOST_FILES, _MOST_BYTES, _MOST_GROUPS = 3000, 64 * 2**20, 20
_OF_OTHER_FOLDERS = {*MARKS_OF_OTHER_FOLDERS, "exercise.schema.json"}


def lying_around(tops: Sequence[Path]) -> dict[str, bytes]:
    """The files under the teacher's folders, smallest first, up to what a host can hold."""
    paths = {
        path.relative_to(top).as_posix(): path
        for top in reversed(tops)
        for path in islice(_walk(top), _MOST_FILES)
    }
    found, room = {}, _MOST_BYTES
    for name, path in sorted(paths.items(), key=lambda pair: pair[1].stat().st_size):
        if (room := room - path.stat().st_size) > 0 and os.access(path, os.R_OK):
            found[name] = path.read_bytes()
    return found


def _walk(top: Path) -> Iterator[Path]:
    pending = [top]
    for folder in pending:
        inside = sorted(folder.glob("[!.]*"))
        if folder == top or _OF_OTHER_FOLDERS.isdisjoint(path.name for path in inside):
            yield from filter(Path.is_file, inside)
            folders = (path for path in inside if path.is_dir() and not path.is_symlink())
            pending += (path for path in folders if path.name != "__pycache__")


def needed(exercise: Exercise, others: Mapping[str, bytes]) -> tuple[set[str], set[str]]:
    """Those of `others` that the hidden tests need, and those that the visible ones do."""
    others = {
        name: data
        for name, data in others.items()
        if posixpath.basename(name) not in ("conftest.py", "__init__.py", *exercise.parts)
        and not (name.endswith(".py") and privacy.holds_reference(exercise, data))
    }
    if not others:
        return set(), set()
    with open_sandbox([], exercise.needs) as sandbox:
        hidden, visible = hidden_bundle(exercise), visible_bundle(exercise)
        public = {n: each for n, each in others.items() if n not in hidden.files or n[-3:] != ".py"}
        return _needed(exercise, sandbox, hidden, others), _needed(
            exercise, sandbox, visible, public
        )


def _needed(
    exercise: Exercise, sandbox: Sandbox, bundle: Bundle, around: Mapping[str, bytes]
) -> set[str]:
    others = {name: data for name, data in around.items() if name not in bundle.files}

    def tried(names: set[str]) -> tuple[object, set[str]]:
        """What comes of the tests with these files, and which of them are opened."""
        files = {**{name: others[name] for name in names}, **bundle.files}
        program = load_own(exercise.reference, exercise, sandbox, notes_opened=True)
        shared = SharedTests(program, replace(bundle, files=files, traced=tuple(names)), seed=0)
        try:
            tests = shared.listing()
            checks = visible_checks(exercise, tests)[-len(tests) :]
            found = [(check.name, check.outcome) for check in shared.run(tests, checks)]
        except (UsageError, Stopped, Uncrossable):
            found = []
        return found, {name for name in names if program.opened.get(name) is False}

    if not (bundle.tests and others):
        return set()
    outcomes, kept = tried({*others})
    if tried(kept)[0] == outcomes:
        return kept
    # Something is used where it cannot be seen, as in another process. So files are taken away.
    groups: dict[tuple[str, str], set[str]] = {}
    for name in sorted(others.keys() - kept):
        groups.setdefault((posixpath.dirname(name), Path(name).suffix), set()).add(name)
    rest = set(others)
    for group in islice(groups.values(), _MOST_GROUPS):
        rest -= group if tried(rest - group)[0] == outcomes else set()
    return rest if len(groups) <= _MOST_GROUPS else kept
