"""Times a class beside another release, in turns. Exits 1 if this one is over 3% slower.

Usage: python tests/benchmarks/other_release.py OTHER [SUBMISSIONS] [ROUNDS]
OTHER is that release's `grade` command. Each release uses its own built-in course.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from classes_of import hand_in, unittest_course
from harness import GRADE, JOBS, check_verdicts, seconds, start

MOST_RATIO = 1.03


def time_class(grade, options, top, count):
    words = ["batch", "class", "--jobs", str(JOBS), "--seed", "1", "--out", "marks"]
    taken = seconds([grade, *words, *options], top, 0)
    check_verdicts(top / "marks", count)
    shutil.rmtree(top / "marks")
    return taken


def main(other, count=300, rounds=5):
    ratios, releases = [], (GRADE, other)
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        hand_in(top / "class", count)
        courses = [unittest_course(top / name) for name in ("ours", "other")]
        for grade, course in zip(releases, courses, strict=True):
            start([grade, "verify", "--course", course], top).wait()  # It writes practice.json.
        trees = [["--course", course, "-e", "trees"] for course in courses]
        for name, options in {
            "trees": [[*each, "--no-lines"] for each in trees],
            "exercise-01": [["-e", "exercise-01", "--no-lines"]] * 2,
            "exercise-01, with suspect lines": [["-e", "exercise-01"]] * 2,
        }.items():
            pairs = list(zip(releases, options, strict=True))
            times = [[time_class(*pair, top, count) for pair in pairs] for _ in range(rounds)]
            ours, theirs = map(statistics.median, zip(*times, strict=True))
            ratios.append(statistics.median(a / b for a, b in times))
            print(f"{name}: {ours:.1f} s and {theirs:.1f} s, ratio {ratios[-1]:.2f}", flush=True)
    return max(ratios) > MOST_RATIO


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
