"""A copy of a course for students. `course/privacy.py` says which files it may hold."""

import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from grader import writing
from grader.authoring.new import TEMPLATES
from grader.authoring.own_programs import check_fit_to_give
from grader.course import handout, privacy
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import PYTHON
from grader.course.languages.source import Source
from grader.course.practice import to_body
from grader.course.questions import practice_keys
from grader.course.submissions.intake import from_path
from grader.errors import UsageError
from grader.feedback.grading import Grade
from grader.feedback.store import public_practice
from grader.judge.checks.shared_tests import list_visible
from grader.judge.handout_steps import HandoutJudge
from grader.reports.wording import points
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox
from grader.student.handout_folder import README

_NOT_WORTH_A_NOTE = (privacy.ANSWERS, "__pycache__")


@dataclass
class Package:
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def package(course: Course, ids: list[str]) -> Package:
    made = Package({README: (TEMPLATES / "handout.md").read_bytes()})
    with open_sandbox(course.private_folders) as sandbox:
        for id in ids:
            exercise = Exercise.load(course.root, id)
            files = privacy.for_students(exercise)
            made.notes += _left_out(exercise, files)
            files[handout.NAME] = _in_place_of_solutions(exercise, sandbox, made.notes).encode()
            _try_out(exercise, files, sandbox)
            made.files |= {f"exercises/{id}/{name}": data for name, data in files.items()}
    return made


def _left_out(exercise: Exercise, files: dict[str, bytes]) -> Iterator[str]:
    taken = {name.partition("/")[0] for name in files}
    for path in sorted(exercise.public.iterdir()):
        if path.name not in (*taken, *_NOT_WORTH_A_NOTE) and not path.name.startswith("."):
            yield f"Left out {exercise.id}/{path.name}. To hand it out, list it under `files`."


def _in_place_of_solutions(exercise: Exercise, sandbox: Sandbox, notes: list[str]) -> str:
    reference, starter = check_fit_to_give(exercise)
    for part in map(exercise.only, exercise.parts):
        if starter.full_marks or privacy.holds_reference(part, part.starter.read_bytes()):
            raise UsageError(
                f"{part.starter} holds the answer. Put the starter back."
                + " If it is meant to be given, list it under `files`." * (part is not exercise)
            )
    for form in (form for form in exercise.forms.values() if form.language != PYTHON):
        _, written = form.language.read(Source(form.file, form.starter_text), form.wanted)
        if not all(written[name].stub for name in written.keys() & form.wanted.keys()):
            notes.append(f"{exercise.id}/{form.file} has code in it. Check that it is no answer.")
    if starter.score:
        earned = points(starter.score, starter.max_score)
        notes.append(f"The starter of {exercise.id} earns {earned}. Check that it is no answer.")
    practice = public_practice(exercise, sandbox).in_public()
    if not (practice.cases or exercise.spec.examples or exercise.spec.visible_tests):
        notes.append(f"{exercise.id} has no examples or practice.py, so students can check little.")
    homes = {name: part for part in exercise.parts for name in exercise.only(part).wanted}
    return handout.Handout(
        {name: replace(each, line=0) for name, each in exercise.wanted.items()},
        [check.max_score for check in reference.checks if not check.hidden],
        [asdict(key) for key in practice_keys(exercise).values()],
        to_body(practice),
        list_visible(exercise, sandbox) if exercise.spec.visible_tests else [],
        homes if len(exercise.parts) > 1 else {},
        exercise.is_script,
    ).to_text()


def _try_out(exercise: Exercise, files: dict[str, bytes], sandbox: Sandbox) -> None:
    """The reference must pass with no more than a student has."""
    if privacy.as_handed_out(exercise) is exercise:
        return
    with tempfile.TemporaryDirectory(prefix="plygrade-") as folder:
        for name, data in files.items():
            writing.create(Path(folder, "exercises", exercise.id, name), data)
        copy = Exercise.load(Path(folder), exercise.id)
        reference = from_path(exercise.reference, copy, Course(copy.root))
        if not HandoutJudge(copy, sandbox).run(Grade(reference, with_feedback=False)).is_done:
            raise UsageError(
                f"{exercise.id}: an example or practice input needs one of the `files` that are "
                f"in solutions/, and students do not get those. Move it to {exercise.public}."
            )
