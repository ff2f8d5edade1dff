"""Proves that an exercise grades fairly, with its own programs as the specification."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from grader.authoring.copying import check_copy
from grader.authoring.findings import Finding, Verification
from grader.authoring.own_programs import grade_files, require_programs
from grader.authoring.verifying import isolations
from grader.authoring.verifying.java import check_java
from grader.authoring.verifying.lessons import (
    check_lesson,
    check_makers,
    check_play,
    check_questions,
)
from grader.authoring.verifying.nim_rules import check_nim_rules
from grader.authoring.verifying.suite_strength import probe
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.python.outline import outline
from grader.course.practice import Practice
from grader.errors import NoScore, UsageError, suggest
from grader.feedback import building, store
from grader.judge.checks.practice import wrong_answers
from grader.judge.entry import Judge
from grader.reports.wording import points
from grader.results import RULE, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import load_own
from grader.writing import CannotWrite

MOST_STRAIN = 0.5
"""A right program may use this share of a time limit. A slower machine needs the rest."""
_ADVICE = "If it passes under plain pytest, the test does what cannot cross: see docs/suites.md."
_INEXACT = 'Change that test, or write "isolation: shared" in exercise.yaml.'


def verify(course: Course, id: str, seeds: Sequence[int], jobs: int) -> Verification:
    verdict = Verification(id)
    try:
        exercise = Exercise.load(course.root, id)
        require_programs(exercise)
        with open_sandbox(course.private_folders, exercise.needs) as sandbox:
            _Verifier(exercise, sandbox, verdict, jobs).run(seeds)
            verdict.findings += check_java(exercise, sandbox, seeds[0])
            verdict.findings += check_lesson(exercise, sandbox)
            verdict.findings += check_questions(exercise, sandbox)
            verdict.findings += check_nim_rules(exercise, sandbox)
        verdict.findings += check_play(exercise)
        verdict.findings += check_makers(exercise)
        verdict.findings += check_copy(exercise)
    except UsageError as error:
        verdict.findings.append(Finding("invalid", None, str(error)))
    except NoScore as error:
        verdict.findings.append(Finding("boundary", None, str(error)))
    return verdict


class _Verifier:
    def __init__(
        self, exercise: Exercise, sandbox: Sandbox, verdict: Verification, jobs: int
    ) -> None:
        self._exercise, self._sandbox, self._verdict, self._jobs = exercise, sandbox, verdict, jobs
        self._right = [exercise.reference, *sorted(exercise.private.glob("right/[!._]*.py"))]
        self._wrong = {path: id for id, paths in exercise.wrong.items() for path in paths}
        verdict.right, verdict.wrong = len(self._right), len(self._wrong)

    def _add(self, findings: Iterator[Finding]) -> None:
        """Each kind of fault in a file is reported for the first seed that shows it."""
        for finding in findings:
            known = {(each.kind, each.file) for each in self._verdict.findings if each.file}
            is_new = finding.kind == "example" or (finding.kind, finding.file) not in known
            if is_new and finding not in self._verdict.findings:
                self._verdict.findings.append(finding)

    def run(self, seeds: Sequence[int]) -> None:
        exercise, findings = self._exercise, self._verdict.findings
        for seed in seeds:
            for path, result in self._grade([exercise.starter, *self._right, *self._wrong], seed):
                self._add(self._check_marks(path, result, seed))
        unusable = {exercise.reference, *self._wrong}
        if any(
            each.kind == "example" or (each.kind == "marks" and each.file in unusable)
            for each in findings
        ):
            return  # Practice data and mutants are made from these programs.
        with Judge(exercise, for_author=True) as judge:
            calls = [] if exercise.practice_file.is_file() else judge.suite_calls()
        practice = building.build(exercise, self._sandbox, calls if exercise.wrong else [])
        findings += self._check_practice(practice)
        for path, result in self._grade(list(self._wrong), seeds[0], practice):
            self._add(self._check_diagnosis(path, result))
        self._verdict.mutants, survivors = probe(
            exercise, practice, calls, self._sandbox, seeds[0], self._jobs
        )
        findings += survivors
        if exercise.spec.isolation == "separate" and exercise.suite:
            findings += self._check_exactness(seeds[0])
        findings += self._store(practice)

    def _check_exactness(self, seed: int) -> Iterator[Finding]:
        found, file = (
            isolations.differences(self._exercise, seed, self._jobs),
            self._exercise.suite[0],
        )
        if found is None:
            message = "not compared with plain pytest: the reference fails it in a shared host."
            yield Finding("inexact", file, message, is_fault=False)
        yield from (Finding("inexact", file, f"{words} {_INEXACT}") for words in found or ())

    def _grade(
        self, paths: list[Path], seed: int, practice: Practice | None = None
    ) -> Iterator[tuple[Path, Result]]:
        results = grade_files(self._exercise, paths, seed, self._jobs, practice, bool(practice))
        return zip(paths, results, strict=True)

    def _check_marks(self, path: Path, result: Result, seed: int) -> Iterator[Finding]:
        if result.score is None:
            yield Finding("marks", path, f"this program was not graded. {result.message}")
            return
        gets = f"gets {points(result.score, result.max_score)} with seed {seed}"
        if path == self._exercise.starter:
            if result.score or result.status in ("load_error", "unreadable"):
                why = result.message or "It must get 0. Take the answer out, or tighten the checks."
                yield Finding("starter", path, f"the starter {gets}. {why}")
        elif result.status != "graded":
            yield Finding("marks", path, f"this program does not run. {result.message}")
        elif path in self._wrong:
            if result.full_marks:
                fix = "Add a check that fails it, or move it to right/."
                yield Finding("uncaught", path, f"this wrong program {gets}. {fix}")
        elif not result.full_marks or result.failures:
            yield from self._lost_marks(path, result, gets)
        elif result.strain > MOST_STRAIN:
            message = f"this right program uses {result.strain:.0%} of a time limit."
            yield Finding("slow", path, f"{message} Raise the limits, or use smaller inputs.")

    def _lost_marks(self, path: Path, result: Result, gets: str) -> Iterator[Finding]:
        failed = result.failures
        if path == self._exercise.reference:
            for check in failed:
                if not check.hidden and (made := check.attempt):
                    yield Finding(
                        "example",
                        self._exercise.yaml_file,
                        f"the example {made.call} expects {made.expected}, but the reference "
                        f"gives: {made.actual}. Correct one of them.",
                    )
        false_example = any(each.kind == "example" for each in self._verdict.findings)
        if false_example and not any(check.hidden for check in failed):
            return
        first = next((check for check in failed if check.hidden), failed[0])
        said = (
            f"Last call: {first.attempt.call}, result: {first.attempt.actual}. "
            if first.attempt
            else ""
        )
        message = f'this right program {gets}. "{first.name}": {first.cause} {said}'.strip()
        is_apart = first.hidden and result.isolation == "separate"
        details = [*first.assertion.split("\n")[:6], _ADVICE * is_apart]
        yield Finding("marks", path, "\n    ".join([message, *filter(None, details)]))

    def _check_practice(self, practice: Practice) -> Iterator[Finding]:
        exercise, cases = self._exercise, practice.cases
        for drawing in exercise.spec.drawings:
            if drawing.function not in exercise.wanted:
                message = f'there is no function "{drawing.function}" to draw.'
                advice = suggest(drawing.function, exercise.wanted)
                yield Finding("drawing", exercise.yaml_file, f"{message} {advice}")
        for rule in exercise.spec.rules:
            if rule.function and rule.function not in outline(exercise.terms.reference):
                message = f'there is no function "{rule.function}" for a rule to be about.'
                advice = suggest(rule.function, exercise.wanted)
                yield Finding("rule", exercise.yaml_file, f"{message} {advice}")
        for path in self._right[1:]:
            if any(each.file == path for each in self._verdict.findings):
                continue
            program = load_own(path, exercise, self._sandbox)
            failed = (n for f in practice.functions for n, _ in wrong_answers(program, cases, f))
            if case := next((cases[n] for n in failed if cases[n].public), None):
                fix = "If that is right too, list all the right answers in practice.py."
                message = f"this right program answers {case.call.text} unlike the reference. {fix}"
                yield Finding("practice", path, message)
        for mistake in practice.mistakes:
            if not mistake.hint:
                fix = "Start the file with a docstring that says what the code seems to do."
                yield Finding("hint", exercise.wrong[mistake.id][0], f"there is no hint. {fix}")
        programs = [
            (mistake.id, exercise.private / "wrong" / file, seen)
            for mistake in practice.mistakes
            for file, seen in mistake.fingerprints.items()
        ]
        for (id, path, seen), (other_id, other, other_seen) in combinations(programs, 2):
            if id != other_id and seen and seen == other_seen:
                fix = "Add a practice input that tells them apart, or give them one id."
                for one, twin in ((path, other), (other, path)):
                    message = f"this mistake is indistinguishable from {twin.name}. {fix}"
                    yield Finding("twins", one, message)

    def _check_diagnosis(self, path: Path, result: Result) -> Iterator[Finding]:
        named = result.mistakes or None
        if any(each.name.startswith(RULE) and each.outcome == "failed" for each in result.checks):
            return  # The rule names the mistake.
        if named is None and self._exercise.terms.classes and not result.counterexample:
            message = (
                "this mistake is caught, but not named: only calls of functions are diagnosed."
            )
            yield Finding("diagnosis", path, message, is_fault=False)
        elif named != self._wrong[path] and all(f.file != path for f in self._verdict.findings):
            fix = "Add calls to practice.py that show its mistake."
            yield Finding("diagnosis", path, f"this is diagnosed as {named or 'nothing'}. {fix}")

    def _store(self, practice: Practice) -> Iterator[Finding]:
        exercise = self._exercise
        if not (practice.mistakes or exercise.practice_file.is_file()):
            return
        try:
            if store.save(exercise, practice):
                message = "brought up to date. Keep it with the course."
                yield Finding("stored", exercise.practice_data, message, is_fault=False)
        except CannotWrite as error:
            yield Finding(
                "stored", None, f"{error} Until then, feedback is slower.", is_fault=False
            )
