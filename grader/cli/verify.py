"""`grade verify [ID]`."""

import json
from argparse import Namespace
from typing import Any

from grader.authoring.findings import Finding, Verification
from grader.authoring.verify import verify
from grader.cli import WRONG_CALL, console, courses
from grader.course.catalogue import near
from grader.judge.entry import processors


def run(options: Namespace) -> int:
    course = courses.to_run(options.course)
    seeds = range(options.seed, options.seed + options.seeds)
    verdicts = []
    for id in [course.find(options.id)] if options.id else course.ids:
        verdicts.append(verify(course, id, seeds, processors()))
        if options.format == "text":
            console.say(_as_text(verdicts[-1], len(seeds)))
    if options.format == "json":
        print(json.dumps({"schema": 1, "exercises": list(map(_as_data, verdicts))}, indent=2))
    if any(finding.kind == "invalid" for verdict in verdicts for finding in verdict.findings):
        return WRONG_CALL
    return int(not all(verdict.passed for verdict in verdicts))


def _as_text(verdict: Verification, seeds: int) -> str:
    summary = "FAILED"
    if verdict.passed:
        summary = (
            f"ok (right programs: {verdict.right}, wrong programs: {verdict.wrong}, "
            f"seeds: {seeds}, mutants: {verdict.mutants})"
        )
    lines = [f"  {'' if each.is_fault else 'note: '}{_line(each)}" for each in verdict.findings]
    return "\n".join([f"{verdict.exercise}: {summary}", *lines])


def _line(finding: Finding) -> str:
    if finding.file is None:
        return finding.message
    line = f":{finding.line}" if finding.line else ""
    return f"{near(finding.file)}{line}: {finding.message}"


def _as_data(verdict: Verification) -> dict[str, Any]:
    return {
        "exercise": verdict.exercise,
        "passed": verdict.passed,
        "faults": [_line(each) for each in verdict.findings if each.is_fault],
        "notes": [_line(each) for each in verdict.findings if not each.is_fault],
    }
