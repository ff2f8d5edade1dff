"""Tries a teacher's files as an exercise, in a temporary course, and fits it to what happens.

That decides whether it needs `shared`, who may have each file, how bare the starter must be,
and the limits.
"""

import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from grader.authoring import new
from grader.authoring.creating import watched_files
from grader.authoring.creating.draft import Adoption
from grader.authoring.own_programs import grade_files
from grader.authoring.verifying import isolations
from grader.course import privacy
from grader.course.bundles import SETTINGS
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.model import Limits
from grader.course.privacy import Audience
from grader.course.submissions.intake import from_path
from grader.errors import NoScore, UsageError, first_few
from grader.judge.entry import Judge, processors
from grader.results import Isolation

_PATIENCE = 15
"""The reference is tried with this many times the usual limits."""
_MARGIN = 5
"""A student may be this many times slower than the reference."""
_NOTES: dict[Audience, str] = {
    "students": "The solution opens {}, so students get that too.",
    "hosts": "The tests have the solution open {}. A submission can read that while it is marked, "
    "and it is not handed out.",
    "judge": "The solution never opened {}, so that stays private. To hand a file out, move it to "
    "exercises/, and list it under `files`.",
}


def with_unnamed_files(id: str, adoption: Adoption) -> Adoption:
    """With the files that the tests use and do not spell out."""
    known = {*adoption.parts, *adoption.candidates, *adoption.outputs}
    around = {
        n: data for n, data in watched_files.lying_around(adoption.tops).items() if n not in known
    }
    hidden = visible = set[str]()
    files = _with_everything(id, adoption, "shared")
    with suppress(UsageError), _tried(id, files) as exercise:  # A later step explains that.
        hidden, visible = watched_files.needed(_patient(exercise), around)
    return adoption.with_found(*({n: around[n] for n in sorted(e)} for e in (hidden, visible)))


def why_shared(id: str, adoption: Adoption) -> str:
    """Empty if the suite is exact in `separate`."""
    if adoption.needs_shared or not adoption.suite:
        return adoption.needs_shared
    files = _with_everything(id, adoption, "separate")
    with _tried(id, files) as exercise:
        spec = replace(exercise.spec, packages=(*adoption.packages, *adoption.for_tests))
        reason = isolations.why_shared(_patient(replace(exercise, spec=spec)), processors())
        return reason.replace(os.path.join(exercise.private, ""), "")


def _with_everything(id: str, adoption: Adoption, isolation: Isolation) -> dict[str, bytes]:
    audiences: dict[str, Audience] = dict.fromkeys(adoption.candidates, "students")
    return adoption.files(id, isolation, audiences, dict.fromkeys(adoption.parts, b""))


def fit(id: str, adoption: Adoption, isolation: Isolation) -> tuple[dict[str, bytes], list[str]]:
    """The exercise's files, and what to tell the author."""
    adoption, audiences = _audiences(id, adoption, isolation)
    needed = adoption.packages + adoption.for_tests
    notes = [f"It needs {', '.join(needed)}, wherever it is graded."] * bool(needed)
    for audience, note in _NOTES.items():
        if names := [name for name in adoption.candidates if audiences[name] == audience]:
            notes.append(note.format(first_few(names)))
    for name in (name for name in adoption.visible if adoption.suite.get(name)):
        if adoption.visible[name] == adoption.suite[name] and name not in SETTINGS:
            notes.append(f"The hidden tests use {name} too. Students get it, for the visible ones.")
    try:
        for starter in _distinct(adoption.starters):
            files = adoption.files(id, isolation, audiences, starter)
            with _tried(id, files) as exercise:
                if not (earned := grade_files(exercise, [exercise.starter])[0].score):
                    break
        with _tried(id, files) as exercise:
            (result,) = grade_files(_patient(exercise), [exercise.reference])
    except (NoScore, UsageError) as error:
        return files, [*notes, f"It does not work yet. {error}"]
    passed = len(result.checks) - len(result.failures)
    notes.append(f"The solution passes {passed} of {len(result.checks)} checks.")
    notes += ["The starter earns points. `grade verify` wants it to earn none."] * bool(earned)
    if failed := result.failures:
        notes.append(f'It is not ready: "{failed[0].name}" fails. `grade verify` says why.')
    if (factor := math.ceil(result.strain * _PATIENCE * _MARGIN)) > 1 and result.all_passed:
        limits = Limits().scaled(factor)
        files[new.YAML] += (
            f"\n# Raised, so that a program {_MARGIN} times slower than the reference still passes."
            f"\nlimits:\n  cpu_seconds: {limits.cpu_seconds:g}\n"
            f"  wait_seconds: {limits.wait_seconds:g}\n  total_seconds: {limits.total_seconds:g}\n"
        ).encode()
        notes.append(f"It needs time, so a check may take {limits.cpu_seconds:g} s of CPU.")
    return files, notes


def _distinct(starters: list[dict[str, bytes]]) -> list[dict[str, bytes]]:
    return [each for number, each in enumerate(starters) if each not in starters[:number]]


def _audiences(
    id: str, adoption: Adoption, isolation: Isolation
) -> tuple[Adoption, dict[str, Audience]]:
    """If the solution cannot be watched, it is taken to open only what it spells out.

    A file that it writes is an answer that has been left lying there, and is dropped.
    """
    adoption = adoption.without(adoption.outputs)
    opened = adoption.spelled_out
    if adoption.candidates:
        files = _with_everything(id, adoption, isolation)
        with suppress(NoScore, UsageError, Rejected), _tried(id, files) as exercise:
            reference = from_path(exercise.reference, exercise, Course(exercise.root))
            parts = {n: each for n, each in reference.modules.items() if n in exercise.parts}
            with Judge(_patient(exercise), for_author=True) as judge:
                seen = judge.files_opened(replace(reference, modules=parts, data={}))
            is_out_of_sight = isolation == "shared" and exercise.terms.runs_script
            opened = {*seen, *(n for n in opened if is_out_of_sight or n.endswith("__init__.py"))}
            adoption = adoption.without({name for name in seen if seen[name]})
    return adoption, {
        name: privacy.audience_of(name, opened, adoption.spelled_out, adoption.suite)
        for name in adoption.candidates
    }


@contextmanager
def _tried(id: str, files: new.Files) -> Iterator[Exercise]:
    with tempfile.TemporaryDirectory(prefix="plygrade-") as folder:
        root = Path(folder).resolve()
        new.write(root, id, files)
        try:
            yield Exercise.load(root, id)
        except UsageError as error:
            raise UsageError(str(error).replace(str(root / "x")[:-1], "")) from None


def _patient(exercise: Exercise) -> Exercise:
    return exercise.with_spec(limits=Limits().scaled(_PATIENCE))
