"""Times `grade split` and `grade merge` on a large class. Exits 1 if either takes over 10 s.

Usage: python tests/benchmarks/team.py [STUDENTS]
The packs are anonymous. Each student gets points, an item and a comment on a line.
"""

import csv
import sys
import tempfile
from pathlib import Path

from classes_of import hand_in
from harness import GRADE, seconds

MOST_SECONDS, MARKERS, ITEMS = 10, "ann,bo,cy,di,ed", 20


def rows_of(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def mark(pack):
    with open(pack / "rubric.csv", "a", encoding="utf-8") as file:
        file.writelines(f"{pack.name}-{n},,Style,-0.5,Item {n}\n" for n in range(ITEMS))
    with open(pack / "adjustments.csv", "a", encoding="utf-8") as file:
        for number, row in enumerate(rows_of(pack / "grades.csv")):
            id = row["student_id"]
            file.write(f"{id},,Style,2,\n{id},,,,,{pack.name}-{number % ITEMS}\n")
            file.write(f"{id},,,,Comment {number},,,2\n")


def main(count=1000):
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        hand_in(top / "class", count)
        (top / "marks").mkdir()
        (top / "marks/policy.yaml").write_text("by_hand: [{name: Style, points: 2}]\n")
        first = seconds([GRADE, "batch", "class", "--out", "marks", "--no-lines"], top, 0)
        options = "--markers", MARKERS, "--out", "packs", "--anonymous"
        times = {"split": seconds([GRADE, "split", "marks", *options], top, 0)}
        for pack in (top / "packs").iterdir():
            mark(pack)
        times["merge"] = seconds([GRADE, "merge", "marks", "packs"], top, 0)
        times["merge again"] = seconds([GRADE, "merge", "marks", "packs"], top, 0)
        if [row["hand_points"] for row in rows_of(top / "marks/grades.csv")] != ["1.5"] * count:
            sys.exit("a mark is wrong")
    for name, taken in times.items():
        print(f"{name}: {taken:.1f} s, which is {taken / first:.2f} of the first batch")
    return max(times.values()) > MOST_SECONDS


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
