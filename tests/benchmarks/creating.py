"""Times `grade new` on ten practice suites of exercism/python, beside plain pytest.

Usage: python tests/benchmarks/creating.py CLONE [SLUG...]
Exits 1 unless each takes at most 10 times as long as plain pytest, or at most 5 s.
"""

import resource
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from exercism import teachers_copy
from harness import GRADE, seconds

# Functions and classes, few tests and many, and one slow example solution.
SLUGS = """bob bowling clock grade-school killer-sudoku-helper leap list-ops luhn poker
    roman-numerals"""
ROUNDS = 3
MAX_RATIO, MAX_SECONDS = 10, 5
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(exercise):
    """Return the median times of pytest and of `grade new`, and the CPU time of the second."""
    rounds = []
    with tempfile.TemporaryDirectory() as temporary:
        tests, solution = teachers_copy(exercise, temporary)
        course = Path(temporary, "course")
        new = [GRADE, "new", "task", "--tests", tests, "--solution", solution, "--course", course]
        for _ in range(ROUNDS):
            plain = seconds([*PYTEST, tests], tests.parent, 0)
            before = cpu_seconds()
            rounds.append((plain, seconds(new, tests.parent, 0), cpu_seconds() - before))
            shutil.rmtree(course)
    return map(statistics.median, zip(*rounds, strict=True))


def main(clone, *slugs):
    print(f"{'suite':24}{'pytest':>8}{'new':>8}{'ratio':>8}{'its CPU':>9}")
    too_slow = []
    for slug in slugs or SLUGS.split():
        plain, new, cpu = measure(Path(clone, "exercises/practice", slug))
        print(f"{slug:24}{plain:8.2f}{new:8.2f}{new / plain:8.1f}{cpu:9.2f}", flush=True)
        if new > max(MAX_RATIO * plain, MAX_SECONDS):
            too_slow.append(slug)
    return f"Too slow: {', '.join(too_slow)}" if too_slow else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
