"""Times `grade batch` beside plain pytest, at the same number of jobs. Exits 1 on a miss.

Usage: python tests/benchmarks/whole_class.py [SUBMISSIONS] [SAMPLE]
With SAMPLE, plain pytest runs on only that many, and its time is scaled up.
"""

import csv
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import GRADE, PLAIN_PYTEST, ROOT, peak_megabytes, plain_folder, seconds, start

EXERCISE = "exercise-01"
LEAST_RATIO = 8
MOST_MEGABYTES = 500
JOBS = len(os.sched_getaffinity(0))


def programs(count):
    """Each is distinct, as text and as a syntax tree. Every third is wrong."""
    folder = ROOT / "solutions" / EXERCISE
    right = [folder / "solution.py", *sorted(folder.glob("right/*.py"))]
    wrong = sorted(folder.glob("wrong/*.py"))
    for number in range(count):
        paths = wrong if number % 3 == 0 else right
        source = paths[number // 3 % len(paths)].read_text(encoding="utf-8")
        yield f"{source}\nSTUDENT = {number}\n"


def plain_seconds(folders):
    began = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        statuses = list(pool.map(lambda folder: start(PLAIN_PYTEST, folder).wait(), folders))
    if statuses != [int(number % 3 == 0) for number in range(len(folders))]:
        sys.exit("plain pytest gave a wrong verdict")
    return time.perf_counter() - began


def main(count=1000, sample=None):
    with tempfile.TemporaryDirectory() as temporary:
        top, folders = Path(temporary), []
        (top / "class").mkdir()
        for number, source in enumerate(programs(count)):
            (top / f"class/s{number:05}.py").write_text(source, encoding="utf-8")
            if number < (sample or count):
                folders.append(plain_folder(top / f"plain/{number}", EXERCISE, source))
        command = [GRADE, "batch", "class", "--jobs", str(JOBS), "--out"]
        # Half before and half after, so that a change in the machine's speed touches both.
        half = len(folders) // 6 * 3
        plain = plain_seconds(folders[:half])
        ours = seconds([*command, "timed"], top, 0)
        plain = (plain + plain_seconds(folders[half:])) * count / len(folders)
        again = seconds([*command, "timed"], top, 0)
        memory = peak_megabytes([*command, "weighed"], top, pause=0.05)
        with open(top / "timed/grades.csv", encoding="utf-8") as file:
            full = [row["score"] == row["max_score"] for row in csv.DictReader(file)]
    if full != [number % 3 != 0 for number in range(count)]:
        sys.exit("grade batch gave a wrong verdict")
    print(
        f"{count} submissions, {JOBS} jobs: grade batch {ours:.1f} s, plain pytest {plain:.0f} s, "
        f"{plain / ours:.1f} times faster (at least {LEAST_RATIO}), {memory:.0f} MB. "
        f"Run again unchanged: {again:.1f} s"
    )
    return plain / ours < LEAST_RATIO or memory > MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
