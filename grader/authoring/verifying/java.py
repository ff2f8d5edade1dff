"""Checks an exercise's Java side: signatures, starter, programs, and the lesson's examples."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.findings import Finding
from grader.authoring.own_programs import grade_files
from grader.authoring.verifying.lessons import check_output
from grader.course.exercise import Exercise
from grader.course.languages import JAVA
from grader.course.languages.java import outline as java
from grader.course.languages.java.jdk import NoJdk, find_jdk
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.model import Submission
from grader.errors import suggest
from grader.feedback.tracing import Trace
from grader.reports.wording import points
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession
from grader.student.lessons.lesson import read_lesson


def check_java(exercise: Exercise, sandbox: Sandbox, seed: int) -> Iterator[Finding]:
    examples = [part for part in read_lesson(exercise) if part.kind == "java"]
    if not (exercise.spec.java or examples):
        return
    try:
        find_jdk(shutil.which("javac"))
    except NoJdk as error:
        yield Finding(
            "java", exercise.written_in(JAVA).starter, f"not checked. {error}", is_fault=False
        )
        return
    for part in examples:
        yield from check_output(exercise, part, _run(part.text, exercise, sandbox))
    if exercise.spec.java:
        yield from _check_starter(exercise, sandbox)
        yield from _check_programs(exercise, seed)


def _run(text: str, exercise: Exercise, sandbox: Sandbox, is_script: bool = True) -> Trace:
    try:
        program = Program(
            Submission(Source(exercise.written_in(JAVA).file, text), {}), exercise, sandbox
        )
    except Rejected as rejected:
        return Trace({}, ending=str(rejected), is_whole=False)
    if not is_script:
        return Trace({})
    run = PublicSession(program).run_as_script()
    return Trace(
        {}, printed=run.printed, ending="main fails.", is_whole=not (run.cause or run.problems)
    )


def _check_starter(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    form, yaml = exercise.written_in(JAVA), exercise.yaml_file
    for name in form.wanted.keys() - exercise.wanted.keys():
        message = f"{form.wanted[name].name} stands for {name}, which the suite does not use."
        yield Finding("java", yaml, f"{message} {suggest(name, exercise.wanted)}")
    for name in sorted(exercise.wanted.keys() - form.wanted.keys()):
        yield Finding("java", yaml, f'{name} has no signature. Add one under "java".')
    written = java.outline(form.starter_text, form.wanted)
    for name, wanted in form.wanted.items():
        if name not in written or not " ".join(wanted.written.split()).endswith(
            written[name].written
        ):
            yield Finding("java", form.starter, f"the starter lacks {wanted.signature}. Add it.")
    if not (trace := _run(form.starter_text, exercise, sandbox, is_script=False)).is_whole:
        yield Finding("java", form.starter, trace.ending)


def _check_programs(exercise: Exercise, seed: int) -> Iterator[Finding]:
    form = exercise.written_in(JAVA)
    right = [form.reference, *sorted(exercise.private.glob("right/[!._]*.java"))]
    wrong = sorted(exercise.private.glob("wrong/[!._]*.java"))
    paths = [form.starter, *right, *wrong]
    for path, result in zip(
        paths, grade_files(exercise, paths, seed, with_feedback=bool(wrong)), strict=True
    ):
        if fault := _fault(path, result, form.starter, path in right):
            yield Finding("java", path, fault)


def _fault(path: Path, result: Result, starter: Path, is_right: bool) -> str:
    if result.score is None:
        return result.message
    gets = f"gets {points(result.score, result.max_score)}"
    if path == starter:
        return f"the starter {gets}. It must get 0." if result.score else ""
    if is_right:
        cause = result.message or next((c.cause for c in result.checks if c.cause), "")
        return "" if result.full_marks else f"this right program {gets}. {cause}"
    named, id = result.mistakes, path.name.partition(".")[0]
    fix = f"Name it as the Python program in wrong/ that has its mistake. {result.message}"
    return "" if named == id else f"this {gets}, and is diagnosed as {named or 'nothing'}. {fix}"
