"""`grade verify [ID]` checks that a course's exercises grade fairly, and prints what it finds."""

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from grader.cli import console, courses
from grader.cli.commands import USAGE_ERROR
from grader.cli.parser import Parser, positive_int

if TYPE_CHECKING:
    from grader.authoring.verifying.findings import Finding, Verification


def make_parser() -> Parser:
    parser = Parser("verify", "Check that a course's exercises grade fairly.")
    parser.add_argument("id", nargs="?", metavar="ID", help="the exercise (default: all)")
    parser.add_seed(0, "the first seed to try (default: 0)")
    parser.add_argument(
        "--seeds",
        type=positive_int,
        metavar="N",
        help="how many seeds to try (default: 3)",
    )
    parser.add_format("json")
    return parser


def run(options: Namespace) -> int:
    from grader.authoring.verifying.verify import DEFAULT_SEEDS, verify
    from grader.judge.entry import count_cores

    course = courses.to_run(options.course)
    ids = [course.find(options.id)] if options.id else course.ids
    seeds = range(options.seed, options.seed + (options.seeds or DEFAULT_SEEDS))
    verdicts = []
    for id in ids:
        verdict = verify(course, id, seeds, count_cores())
        verdicts.append(verdict)
        if options.format == "text":
            console.print_text(_as_text(verdict, len(seeds)))
    if options.format == "json":
        print(json.dumps({"schema": 1, "exercises": list(map(_as_json, verdicts))}, indent=2))
    if any(finding.kind == "invalid" for verdict in verdicts for finding in verdict.findings):
        return USAGE_ERROR
    return 0 if all(verdict.passed for verdict in verdicts) else 1


def _as_text(verdict: "Verification", seed_count: int) -> str:
    """Format what `grade verify` found for one exercise: a summary, then each fault or note."""
    summary = "FAILED"
    if verdict.passed:
        summary = (
            f"ok (right programs: {verdict.right}, wrong programs: {verdict.wrong}, "
            f"seeds: {seed_count}, mutants: {verdict.mutants})"
        )
    lines = [f"{verdict.exercise}: {summary}"]
    for finding in verdict.findings:
        prefix = "" if finding.is_fault else "note: "
        lines.append(f"  {prefix}{_format_finding(finding)}")
    return "\n".join(lines)


def _format_finding(finding: "Finding") -> str:
    from grader.course.catalogue import short_path

    return finding.describe(short_path)


def _as_json(verdict: "Verification") -> dict[str, Any]:
    return {
        "exercise": verdict.exercise,
        "passed": verdict.passed,
        "faults": [_format_finding(each) for each in verdict.findings if each.is_fault],
        "notes": [_format_finding(each) for each in verdict.findings if not each.is_fault],
    }
