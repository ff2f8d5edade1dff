"""Compares the CPU time of a class with another release's. Exits 1 if this one takes more.

Usage: python tests/benchmarks/other_release.py OTHER [SUBMISSIONS]
OTHER is that release's `grade` command. Each release uses its own built-in course.
Both run at once on one core, so that a change in the machine's speed touches them alike.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from classes_of import hand_in, unittest_course
from harness import GRADE, check_verdicts, start


def cpu_seconds(commands, top, count):
    core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    options = ["--jobs", "1", "--seed", "1", "--out"]
    running = [
        start([*core, *each, *options, f"marks-{n}"], top) for n, each in enumerate(commands)
    ]
    for number, process in enumerate(running):
        usage = os.wait4(process.pid, 0)[2]
        check_verdicts(top / f"marks-{number}", count)
        shutil.rmtree(top / f"marks-{number}")
        yield usage.ru_utime + usage.ru_stime


def main(other, count=600):
    ratios, releases = [], (GRADE, other)
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        hand_in(top / "class", count)
        courses = [unittest_course(top / name) for name in ("ours", "other")]
        for grade, course in zip(releases, courses, strict=True):
            start([grade, "verify", "--course", course], top).wait()  # It writes practice.json.
        for name, options in {
            "trees": [["--course", each, "-e", "trees", "--no-lines"] for each in courses],
            "trees, with suspect lines": [["--course", each, "-e", "trees"] for each in courses],
            "exercise-01": [["-e", "exercise-01", "--no-lines"]] * 2,
        }.items():
            pairs = zip(releases, options, strict=True)
            ours, theirs = cpu_seconds([[g, "batch", "class", *o] for g, o in pairs], top, count)
            ratios.append(ours / theirs)
            print(f"{name}: {ours:.1f} s and {theirs:.1f} s, ratio {ratios[-1]:.3f}", flush=True)
    return max(ratios) > 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
