"""Finds out which files the tests and the solution use, by running them and watching.

Code can use a file that it never names, for example by listing a folder. Without that file, a test
that loops over its cases would find none, and would pass any program. `named_files.py` explains why
the code is read as well.
"""

import os
import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.authoring.own_programs import read_program
from grader.causes import Stopped, Uncrossable
from grader.course import privacy
from grader.course.bundles import Bundle, hidden_bundle, visible_bundle
from grader.course.exercise import Exercise
from grader.course.suite_files import SIGNS_OF_NON_COURSE_FOLDER
from grader.errors import UsageError
from grader.judge.checks.notebook_run import NotebookRun
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.shared_tests import SharedTests
from grader.judge.entry import Judge
from grader.results import Check
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import load_author_program

_MAX_FILES_PER_ROOT = 3000
_MAX_TOTAL_BYTES = 64 * 2**20
_MAX_BATCHES = 20
"""The most batches of files that are left out one after another, to see if the tests need them."""
_SIGNS_OF_UNRELATED_FOLDER = {*SIGNS_OF_NON_COURSE_FOLDER, "exercise.schema.json"}
"""The file names that show a folder to be a Python environment, a marks folder or a course."""


class _WatchedRun(NamedTuple):
    outcomes: list[tuple[str, str]]
    """The name and the outcome of each test. The list is empty if the tests could not run."""
    opened: set[str]
    """The names of the watched files that were opened, other than to be overwritten."""


def read_nearby_files(roots: Sequence[Path]) -> dict[str, bytes]:
    """Return the files under the teacher's folders, by their relative paths.

    If together they are too large to give to a host, the largest are left out. If two folders have
    a file with the same path, the one from the earlier folder is used.
    """
    paths = {}
    for root in reversed(roots):
        for path in islice(_walk(root), _MAX_FILES_PER_ROOT):
            paths[path.relative_to(root).as_posix()] = path
    files = {}
    total_bytes = 0
    for name, path in sorted(paths.items(), key=lambda pair: pair[1].stat().st_size):
        total_bytes += path.stat().st_size
        if total_bytes < _MAX_TOTAL_BYTES and os.access(path, os.R_OK):
            files[name] = path.read_bytes()
    return files


def _walk(root: Path) -> Iterator[Path]:
    """Yield the files under a folder, breadth first. Skip hidden files and unrelated folders."""
    folders = [root]
    for folder in folders:
        entries = sorted(folder.glob("[!.]*"))
        if folder != root and any(path.name in _SIGNS_OF_UNRELATED_FOLDER for path in entries):
            continue
        for path in entries:
            if path.is_file():
                yield path
            elif path.is_dir() and not path.is_symlink() and path.name != "__pycache__":
                folders.append(path)


def opened_by_reference(exercise: Exercise) -> dict[str, bool]:
    """Grade the reference, and return which of the exercise's provided files it opens or imports.

    Those are the files listed under `files` in exercise.yaml. The value for each name says whether
    the reference overwrites that file.
    """
    reference = read_program(exercise.reference, exercise)
    modules = {name: each for name, each in reference.modules.items() if name in exercise.parts}
    with Judge(exercise, for_author=True) as judge:
        return judge.files_opened(replace(reference, modules=modules, data={}))


def used_by_tests(exercise: Exercise, others: Mapping[str, bytes]) -> tuple[set[str], set[str]]:
    """Run the tests with some extra files beside them, and return the names of those they need.

    `others` has the contents of the extra files, by name. The first set returned is for the hidden
    tests, and the second is for the visible tests.
    """
    others = {name: data for name, data in others.items() if _may_be_added(name, data, exercise)}
    if not others:
        return set(), set()
    with open_sandbox([], exercise.needs) as sandbox:
        hidden, visible = hidden_bundle(exercise), visible_bundle(exercise)
        # The hidden tests and their helper modules must never be handed out with the visible ones.
        hidden_code = {name for name in hidden.files if name.endswith(".py")}
        not_secret = {name: data for name, data in others.items() if name not in hidden_code}
        for_hidden = _needed_files(exercise, sandbox, hidden, others)
        for_visible = _needed_files(exercise, sandbox, visible, not_secret)
    return for_hidden, for_visible


def _may_be_added(name: str, data: bytes, exercise: Exercise) -> bool:
    """Return whether a file from the teacher's folder may be put beside the tests as one they use.

    A copy of the solution may not. Nor may conftest.py or `__init__.py`, which change how tests are
    imported.
    """
    if posixpath.basename(name) in ("conftest.py", "__init__.py", *exercise.parts):
        return False
    return not (name.endswith(".py") and privacy.holds_reference(exercise, data))


def _needed_files(
    exercise: Exercise, sandbox: Sandbox, bundle: Bundle, nearby: Mapping[str, bytes]
) -> set[str]:
    """Return the names of those `nearby` files that the tests in `bundle` need.

    With only those files, the tests should have the same outcomes on the reference as they have
    with all of the `nearby` files.
    """
    others = {name: data for name, data in nearby.items() if name not in bundle.files}
    if not (bundle.tests and others):
        return set()

    def run_with(names: set[str]) -> _WatchedRun:
        return _run_tests(exercise, sandbox, bundle, {name: others[name] for name in names})

    return _fewest_needed(set(others), run_with(set(others)), run_with)


def needed_by_notebook(
    exercise: Exercise, others: Mapping[str, bytes], secret: Collection[str]
) -> set[str]:
    """Return the names of those `others` files that a master needs, apart from its hidden tests.

    A `secret` file counts only if the master is seen to open it.
    """
    plan, bundle = exercise.plan.public_part(), visible_bundle(exercise)
    planned = {each.name: Check(each.name, each.name, False, each.points) for each in plan.tests}
    with open_sandbox([], exercise.needs) as sandbox:

        def run_with(names: set[str]) -> _WatchedRun:
            files = {**{name: others[name] for name in names}, **bundle.files}
            program = load_author_program(
                exercise.reference, exercise, sandbox, records_opened_files=True, is_for_checks=True
            )
            run = NotebookRun(program, plan, replace(bundle, files=files, traced=tuple(names)), 0)
            outcomes: list[tuple[str, str]]
            outcomes = [(name, check.outcome) for name, check in run.run_all(planned).items()]
            outcomes += ((f"line {each.line}", "error") for each in run.problems)
            return _WatchedRun(outcomes, {e for e in names if program.opened.get(e) is False})

        with_all = run_with(set(others))
        return _fewest_needed(set(others).difference(secret) | with_all.opened, with_all, run_with)


def _fewest_needed(
    names: set[str], with_all: _WatchedRun, run_with: Callable[[set[str]], _WatchedRun]
) -> set[str]:
    """Return those of the named files without which a run's outcomes differ from `with_all`'s."""
    outcomes, opened = with_all
    if opened == names or run_with(opened).outcomes == outcomes:
        return opened

    # Some file is used where that cannot be watched, such as in a subprocess. To find it, leave out
    # the files of one folder and suffix at a time, and see whether the outcomes change.
    batches: dict[tuple[str, str], set[str]] = {}
    for name in sorted(names - opened):
        batches.setdefault((posixpath.dirname(name), Path(name).suffix), set()).add(name)
    if len(batches) > _MAX_BATCHES:
        return opened
    needed = set(names)
    for batch in batches.values():
        if run_with(needed - batch).outcomes == outcomes:
            needed -= batch
    return needed


def _run_tests(
    exercise: Exercise, sandbox: Sandbox, bundle: Bundle, watched: Mapping[str, bytes]
) -> _WatchedRun:
    """Run the tests in `bundle` on the reference, in a shared host that has the `watched` files.

    Return the outcome of each test, and which of those files were opened.
    """
    program = load_author_program(exercise.reference, exercise, sandbox, records_opened_files=True)
    bundle = replace(bundle, files={**watched, **bundle.files}, traced=tuple(watched))
    shared_tests = SharedTests(program, bundle, seed=0)
    outcomes: list[tuple[str, str]]
    try:
        tests = shared_tests.describe_tests()
        checks = visible_checks(exercise, tests)[-len(tests) :]
        outcomes = [(check.name, check.outcome) for check in shared_tests.run(tests, checks)]
    except (UsageError, Stopped, Uncrossable):
        outcomes = []
    return _WatchedRun(outcomes, {name for name in watched if program.opened.get(name) is False})
