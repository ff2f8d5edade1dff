"""Checks the Java parts of an exercise: its signatures, starter, programs and lesson examples."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.own_programs import ProgramGrader
from grader.authoring.verifying.findings import Finding
from grader.authoring.verifying.lessons import check_output
from grader.course.exercise import Exercise
from grader.course.languages import JAVA
from grader.course.languages.java import outline as java
from grader.course.languages.java.jdk import NoJdk, find_jdk
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.model import Submission
from grader.errors import suggest
from grader.feedback.tracing import ExecutionTrace
from grader.reports.wording import points
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession
from grader.student.lessons.lesson import read_lesson


def check_java(exercise: Exercise, sandbox: Sandbox, seed: int) -> Iterator[Finding]:
    """Yield the faults in the exercise's Java files. Yield only a note if there is no JDK."""
    examples = [part for part in read_lesson(exercise) if part.kind == "java"]
    if not (exercise.spec.java or examples):
        return
    try:
        find_jdk(shutil.which("javac"))
    except NoJdk as error:
        message = f"the Java files were not checked. {error}"
        yield Finding("java", exercise.written_in(JAVA).starter, message, is_fault=False)
        return
    for part in examples:
        yield from check_output(exercise, part, _run_example(part.text, exercise, sandbox))
    if exercise.spec.java:
        yield from _check_signatures(exercise)
        yield from _check_starter(exercise, sandbox)
        yield from _check_programs(exercise, seed)


def _compile(text: str, exercise: Exercise, sandbox: Sandbox) -> Program:
    """Return Java source text as a program that can be run. Raise Rejected if that fails."""
    source = Source(exercise.written_in(JAVA).file, text)
    return Program(Submission(source, {}), exercise, sandbox)


def _run_example(text: str, exercise: Exercise, sandbox: Sandbox) -> ExecutionTrace:
    """Compile a lesson's Java example and run its `main` method.

    Return a record of what it printed, and of whether it ran to its end.
    """
    try:
        program = _compile(text, exercise, sandbox)
    except Rejected as rejected:
        return ExecutionTrace({}, ending=str(rejected), is_whole=False)
    run = PublicSession(program).run_as_script()
    has_failed = bool(run.cause or run.problems)
    return ExecutionTrace(
        {}, printed=run.printed, ending="its main method fails.", is_whole=not has_failed
    )


def _check_signatures(exercise: Exercise) -> Iterator[Finding]:
    """Yield a fault for each mismatch between the Java signatures and the functions to be written.

    The signatures are listed under `java` in exercise.yaml. There must be exactly one for each
    function that the exercise asks for in Python.
    """
    signatures = exercise.written_in(JAVA).wanted
    for name in signatures.keys() - exercise.wanted.keys():
        message = f"{signatures[name].name} stands for {name}, which the suite does not use."
        yield Finding("java", exercise.yaml_file, f"{message} {suggest(name, exercise.wanted)}")
    for name in sorted(exercise.wanted.keys() - signatures.keys()):
        yield Finding("java", exercise.yaml_file, f'{name} has no signature. Add one under "java".')


def _check_starter(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Yield a fault if the Java starter does not compile, or lacks a method that students write.

    Those methods' signatures are listed under `java` in exercise.yaml.
    """
    form = exercise.written_in(JAVA)
    methods = java.outline(form.starter_text, form.wanted)
    for name, wanted in form.wanted.items():
        signature = " ".join(wanted.written.split())
        if name not in methods or not signature.endswith(methods[name].written):
            yield Finding("java", form.starter, f"the starter lacks {wanted.signature}. Add it.")
    try:
        _compile(form.starter_text, exercise, sandbox)
    except Rejected as rejected:
        yield Finding("java", form.starter, str(rejected))


def _check_programs(exercise: Exercise, seed: int) -> Iterator[Finding]:
    """Grade the Java starter, reference, and programs in `right/` and `wrong/`. Yield any faults.

    The starter must get 0, a right program must get full marks, and a wrong one must be diagnosed
    as the mistake that its file is named after.
    """
    form = exercise.written_in(JAVA)
    right = [form.reference, *sorted(exercise.private.glob("right/[!._]*.java"))]
    wrong = sorted(exercise.private.glob("wrong/[!._]*.java"))
    paths = [form.starter, *right, *wrong]
    with ProgramGrader(exercise, seed) as grader:
        results = grader.grade_files(paths, with_feedback=bool(wrong))
    for path, result in zip(paths, results, strict=True):
        if message := _describe_fault(path, result, form.starter, path in right):
            yield Finding("java", path, message)


def _describe_fault(path: Path, result: Result, starter: Path, is_right: bool) -> str:
    """Return a message if a Java program's result is not what it should be, and "" if it is.

    The starter must get 0, a right program must get full marks, and a wrong one must be diagnosed
    as the mistake that its file is named after.
    """
    if result.score is None:
        return result.message
    gets = f"gets {points(result.score, result.max_score)}"
    if path == starter:
        return f"the starter {gets}. It must get 0." if result.score else ""
    if is_right:
        cause = result.message or next((check.cause for check in result.checks if check.cause), "")
        return "" if result.full_marks else f"this right program {gets}. {cause}"
    mistake_id = path.name.partition(".")[0]
    if result.mistakes == mistake_id:
        return ""
    return (
        f"this {gets}, and is diagnosed as {result.mistakes or 'nothing'}. Name it after the "
        f"Python program in wrong/ that has the same mistake. {result.message}"
    )
