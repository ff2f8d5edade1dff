"""Makes some of a new exercise's hidden tests visible, for `grade new --show`.

The hidden suite is left as it is, and still decides every point. So showing a test changes no
score. Students get a copy of each shown test, which a handout runs, and which gives a report the
text of a failure. `student_copies.py` writes the copies' code.
"""

import ast
import sys
from collections.abc import Sequence
from dataclasses import replace

from grader.authoring.creating import watched_files
from grader.authoring.creating.exercise_files import (
    YAML,
    FileContents,
    temporary_exercise,
    yaml_list,
    yaml_name,
)
from grader.authoring.creating.requirements import ALWAYS_AVAILABLE, is_installed
from grader.authoring.creating.student_copies import make_copies
from grader.authoring.verifying.shown_tests import check_shown_tests
from grader.course.bundles import hidden_bundle
from grader.course.exercise import Exercise
from grader.course.languages.python.parsing import parse
from grader.course.syntax import Syntax, text_of
from grader.decoding import decode
from grader.errors import UsageError, count_with_noun, first_few
from grader.host.listed_test import ListedTest
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.shared_tests import SharedTests, list_tests
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import load_author_program


def list_hidden_tests(id: str, files: FileContents) -> list[ListedTest]:
    """Return the hidden tests of a new exercise, as they are collected beside a student's code."""
    with temporary_exercise(id, files) as exercise:
        shared = exercise.with_spec(isolation="shared")
        with open_sandbox([], shared.needs) as sandbox:
            return list_tests(shared, hidden_bundle(shared), sandbox, seed=0)


def show_tests(
    id: str, files: FileContents, chosen: Sequence[ListedTest], tests: Sequence[ListedTest]
) -> tuple[dict[str, bytes], list[str]]:
    """Return a verified exercise's files with the `chosen` tests shown, and notes for the teacher.

    `tests` are all its hidden tests. Raise UsageError if a chosen test would not work in a handout,
    or would take a part of another test with it.
    """
    shown = [test for test in tests if test in chosen]
    with temporary_exercise(id, files) as exercise:
        suite = {
            name: data
            for name, data in hidden_bundle(exercise).files.items()
            if f"solutions/{name}" in files and not name.endswith(".pyc")
        }
        texts = {name: decode(data).text for name, data in suite.items() if name.endswith(".py")}
        code, shared_names = make_copies(texts, shown, tests)
        _require_packages(code, exercise, texts)
        copies = {
            name: text.encode() for name, text in code.items() if _is_new(name, text, exercise)
        }
        if config := hidden_bundle(exercise).settings:
            copies[config] = suite[config]
        given = {*exercise.spec.files, *exercise.spec.extras, *exercise.spec.visible_tests}

    data = {name: each for name, each in suite.items() if name not in (*texts, *copies)}
    with temporary_exercise(id, _with_copies(files, copies, given, shown, tests)) as exercise:
        _, needed = watched_files.used_by_tests(exercise.with_shown_copies(), data)
        private = sorted(name for name in needed if f"exercises/{name}" not in files)
        _refuse_shared_data(exercise, private, [test for test in tests if test not in shown])
    copies |= {name: data[name] for name in sorted(needed)}

    files = _with_copies(files, copies, given, shown, tests)
    with temporary_exercise(id, files) as exercise, open_sandbox([], exercise.needs) as sandbox:
        for fault in check_shown_tests(exercise, sandbox):
            raise UsageError(
                f"{fault.describe()}\nChoose another test, or put it into a file for "
                "--visible-tests."
            )
    notes = [
        f"Students see {len(shown)} of {count_with_noun(len(tests), 'test')}. Read their copy: "
        f"{first_few([f'exercises/{id}/{name}' for name in copies])}."
    ]
    if shared_names:
        notes.append(f"It includes {first_few(shared_names)}, which the hidden tests use too.")
    return files, notes


def _is_new(name: str, text: str, exercise: Exercise) -> bool:
    """Return whether students still need this copy. Raise UsageError if its name is taken."""
    if not (exercise.public / name).exists():
        return True
    given = set(map(ast.dump, parse(text_of(exercise.public / name)).body))
    if name in exercise.visible_files and given.issuperset(map(ast.dump, parse(text).body)):
        return False
    raise UsageError(
        f"The tests to show need {name}, and students already get another file with that name. "
        "Rename one of the two, or move those tests into the visible tests."
    )


def _require_packages(code: dict[str, str], exercise: Exercise, suite: dict[str, str]) -> None:
    """Raise UsageError if the copies import a package that a handout would not offer."""
    own = {
        step.removesuffix(".py") for name in (*suite, *exercise.parts) for step in name.split("/")
    }
    offered = {*sys.stdlib_module_names, *ALWAYS_AVAILABLE, *exercise.spec.packages, *own}
    imported = Syntax.of(map(parse, code.values())).tops - offered - {"gradescope_utils"}
    if packages := sorted(filter(is_installed, imported)):
        raise UsageError(
            f"The tests to show import {first_few(packages)}, which submissions may not. Choose "
            "other tests, or put these into a file for --visible-tests, which allows their imports."
        )


def _refuse_shared_data(exercise: Exercise, names: list[str], hidden: list[ListedTest]) -> None:
    """Raise UsageError if one of the `hidden` tests opens one of these data files."""
    if not (names and hidden):
        return
    shared = exercise.with_spec(isolation="shared")
    with open_sandbox([], shared.needs) as sandbox:
        program = load_author_program(shared.reference, shared, sandbox, records_opened_files=True)
        bundle = replace(hidden_bundle(shared), traced=tuple(names))
        checks = visible_checks(shared, hidden)[-len(hidden) :]
        list(SharedTests(program, bundle, seed=0).run(hidden, checks))
    if opened := [name for name in names if name in program.opened]:
        raise UsageError(
            f"The tests to show need {first_few(opened)}, which the hidden tests read too. Give "
            f"them data of their own. If students may have it, add --extra {opened[0]}."
        )


def _with_copies(
    files: FileContents,
    copies: dict[str, bytes],
    given: set[str],
    shown: Sequence[ListedTest],
    tests: Sequence[ListedTest],
) -> dict[str, bytes]:
    """Return the exercise's files with the students' `copies`, which exercise.yaml then lists.

    `given` has the files that exercise.yaml lists already.
    """
    partly_hidden = {test.test for test in tests if test not in shown}
    ids = dict.fromkeys(test.key if test.test in partly_hidden else test.test for test in shown)
    lines = [
        "",
        "# These hidden tests are visible too. Students get copies of them, in the shown_files.",
        "shown_tests:",
        *(f"  - {yaml_name(id)}" for id in ids),
        f"shown_files: {yaml_list([name for name in copies if name not in given])}",
    ]
    return {
        **{f"exercises/{name}": data for name, data in copies.items()},
        **files,
        YAML: files[YAML] + "".join(f"{line}\n" for line in lines).encode(),
    }
