"""Changes scoring and the judge in one place at a time, and lists what no test notices.

Usage: python tests/benchmarks/mutation.py [MODULE[:LINE,...]]...
It works on copies of the checkout. SAMPLE=N tries only N mutants of each module.
"""

import ast
import copy
import json
import os
import queue
import random
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ENVIRONMENT, JOBS, ROOT

from grader.authoring.verifying.mutants import Mutant, make_mutants

VERDICTS, CHECKS = "judge/checks/test_verdicts.py", "judge/checks/test_checks.py"
SHARED = [
    "judge/shared/test_verdicts.py",
    "judge/shared/test_confinement.py::test_a_submission_that_reaches_for_the_tests_is_listed",
    "feedback/test_suspects.py::test_a_method_of_a_class",
    "course/test_more_keys.py::test_visible_tests_are_handed_out_and_the_teachers_copy_counts",
]
# A mutant that survives costs a run of all its tests, so each module has only those nearest it.
TESTS = {
    "results.py": ["test_results.py"],
    "points.py": ["test_results.py"],
    "classroom/decisions/rules.py": ["classroom/test_lateness.py"],
    "judge/checks/plan.py": ["judge/test_plan.py", CHECKS],
    "judge/reference_runs.py": ["judge/test_reference_check.py"],
    "judge/pipeline.py": [
        CHECKS,
        "judge/test_reference_check.py",
        "judge/test_cross_check.py",
        "judge/checks/test_time_outs.py",
    ],
    "judge/retries.py": ["judge/checks/test_time_outs.py", "sandbox/test_operators.py"],
    "judge/cross_check.py": ["judge/test_cross_check.py"],
    "judge/visible_tests.py": ["judge/test_visible_tests.py"],
    "judge/suites/runner.py": [
        "judge/test_runner.py",
        VERDICTS,
        CHECKS,
        "judge/test_boundary.py::test_what_cannot_cross_gives_a_message_and_no_score",
        "judge/test_suites.py::test_a_fixture_is_made_again_after_its_host_is_lost",
    ],
    "judge/checks/failures.py": [VERDICTS, *SHARED],
    "judge/suites/separate_failures.py": [VERDICTS, "judge/test_runner.py"],
    "judge/checks/running.py": [
        CHECKS,
        "judge/checks/test_time_outs.py",
        "judge/test_visible_tests.py",
    ],
    "judge/scoring.py": [
        CHECKS,
        "judge/checks/test_time_outs.py",
        "course/submissions/test_loading.py",
        "classroom/test_reruns.py::test_a_program_that_fails_for_want_of_disk_space_gets_no_score",
    ],
    "judge/checks/shared_tests.py": SHARED,
    "judge/checks/shared_failures.py": SHARED,
    "classroom/decisions/points.py": ["classroom/test_by_hand.py", "classroom/test_seen_work.py"],
    "classroom/decisions/covered_work.py": ["classroom/test_seen_work.py"],
    "classroom/scores/final_mark.py": [
        "classroom/test_attempts.py",
        "classroom/test_policy.py",
        "classroom/test_teams.py",
        "lms/test_systems.py",
        "classroom/test_history.py",
    ],
    "judge/checks/explaining.py": [VERDICTS],
    "judge/checks/examples.py": ["judge/checks/test_examples.py"],
    "sandbox/program/operators.py": ["sandbox/test_operators.py"],
}
PYTEST = [sys.executable, "-m", "pytest", "-xq", "--ff", "--timeout=40"]
PYTEST += ["-p", "pytest_timeout", "-p", "xdist.plugin"]


def all_mutants(tree):
    """Those of `grade verify`, and each `if` made never to hold."""
    yield from make_mutants(tree)
    for node in ast.walk(tree):
        if isinstance(node, (ast.If, ast.IfExp)):
            changed = copy.deepcopy(tree, {id(node.test): ast.Constant(False)})
            yield Mutant(node.lineno, ast.unparse(node.test)[:60], "False", ast.unparse(changed))


def survives(checkout, module, source, killers):
    """The tests that have killed a mutant run first, as if they had just failed."""
    path, failed = checkout / "grader" / module, checkout / ".pytest_cache/v/cache/lastfailed"
    original = path.read_bytes()
    path.write_text(source, encoding="utf-8")
    failed.parent.mkdir(parents=True, exist_ok=True)
    failed.write_text(json.dumps(dict.fromkeys(killers, True)))
    environment = {**ENVIRONMENT, "PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [*PYTEST, *(f"tests/{name}" for name in TESTS[module])]
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=False)
    path.write_bytes(original)
    killers.extend(json.loads(failed.read_text()))
    killers[:] = dict.fromkeys(killers)
    return done.returncode == 0


def make_checkout(folder):
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "grader"], check=True)
    return folder


def examine(module, lines, checkouts):
    """Gives the numbers of mutants and of survivors."""
    killers = []

    def attempt(source):
        checkout = checkouts.get()
        try:
            return survives(checkout, module, source, killers)
        finally:
            checkouts.put(checkout)

    tree = ast.parse((ROOT / "grader" / module).read_bytes())
    if not attempt(ast.unparse(tree)):
        sys.exit(f"The tests of {module} fail without any change to it.")
    tried = [each for each in all_mutants(tree) if not lines or str(each.line) in lines.split(",")]
    if sample := int(os.environ.get("SAMPLE", "0")):
        tried = random.Random(0).sample(tried, min(sample, len(tried)))
    with ThreadPoolExecutor(JOBS) as pool:
        fates = pool.map(attempt, [each.source for each in tried])
        alive = [each for each, is_alive in zip(tried, fates, strict=True) if is_alive]
    for each in sorted(alive, key=lambda each: each.line):
        print(f"  {module}:{each.line}: `{each.after}` for `{each.before}`")
    print(f"{module}: {len(tried) - len(alive)} of {len(tried)} killed", flush=True)
    return len(tried), len(alive)


def main(*chosen):
    with tempfile.TemporaryDirectory() as temporary:
        checkouts = queue.Queue()
        for job in range(JOBS):
            checkouts.put(make_checkout(Path(temporary, str(job))))
        counts = [examine(*word.partition(":")[::2], checkouts) for word in chosen or TESTS]
    tried, alive = map(sum, zip(*counts, strict=True))
    print(f"In all: {tried - alive} of {tried} killed")


if __name__ == "__main__":
    main(*sys.argv[1:])
