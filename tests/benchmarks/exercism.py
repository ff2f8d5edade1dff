"""Adopts each practice suite of exercism/python, and grades its example solution on it.

Usage: python tests/benchmarks/exercism.py CLONE [SLUG...]
Every example passes under plain pytest, so anything but full marks or no score is a wrong score.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import GRADE, JOBS


def teachers_copy(exercise, temporary):
    """Copy an exercise with its example as the solution. Return the paths of tests and solution."""
    files = json.loads((exercise / ".meta/config.json").read_text(encoding="utf-8"))["files"]
    folder = shutil.copytree(exercise, Path(temporary, "teacher"))
    solution = shutil.copy(folder / files["example"][0], folder / files["solution"][0])
    return folder / files["test"][0], solution


def verdict(exercise):
    with tempfile.TemporaryDirectory() as temporary:
        tests, solution = teachers_copy(exercise, temporary)
        options = ["--course", Path(temporary, "course")]
        words = [GRADE, "new", "task", "--tests", tests, "--solution", solution]
        done = subprocess.run([*words, *options], capture_output=True, text=True, check=False)
        if is_shared := "--isolation shared" in done.stderr:
            reason = next(line for line in done.stderr.splitlines() if line.startswith("  "))
            print(f"{exercise.name}: shared.{reason[:200]}", flush=True)
            options += ["--isolation", "shared"]
            done = subprocess.run([*words, *options], capture_output=True, text=True, check=False)
        if done.returncode:
            return "no score", done.stderr
        words = [GRADE, "task", solution, "--format", "json", "--teacher"]
        done = subprocess.run([*words, *options[:2]], capture_output=True, text=True, check=False)
    if done.returncode == 2:
        return "no score", done.stderr
    report = json.loads(done.stdout)
    if done.returncode == 3:
        return "no score", report["message"]
    failed = [check for check in report["checks"] if check["outcome"] != "passed"]
    return (
        ("wrong score", str(failed[0])) if failed else ("full marks" + ", shared" * is_shared, "")
    )


def main(clone, *slugs):
    exercises = sorted(Path(clone, "exercises/practice").iterdir())
    exercises = [each for each in exercises if not slugs or each.name in slugs]
    counts = Counter()
    with ThreadPoolExecutor(JOBS) as pool:
        for exercise, (kind, why) in zip(exercises, pool.map(verdict, exercises), strict=True):
            counts[kind] += 1
            if why:
                print(f"{exercise.name}: {kind}. {why.strip()[:400]}", flush=True)
    print(dict(counts))
    return bool(counts["wrong score"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
