"""Records a class's marks folders, tournament and papers as a release stores them.

Usage: python tests/released/record_class.py GRADE ARCHIVE
GRADE is the `grade` command of that release. Never record an archive again with a later one.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from record import COURSE, RIGHT, SQUARES

BOOK = "Student,ID,SIS Login ID,Section,Twice (7)\nPoints Possible,,,,20\n" + "".join(
    f'"{name}, A",{id},{name.lower()},S,\n'
    for id, name in enumerate(("Ash", "Birch", "Cedar", "Dale", "Elm", "Fir", "Gum"), start=501)
)
FIRST = {
    "first/teamred_501_9001_solution.py": SQUARES,
    "first/cedara_503_9002_solution.py": SQUARES + "# Cedar's.\n",
    "first/dalea_LATE_504_9003_solution.py": RIGHT,
    "first/elma_505_9004_solution.py": "def double(n):\n    return 0\n",
    "first/fira_506_9005_solution.py": "def double(n):\n    return 4\n",
    "book.csv": BOOK,
    "marks/matches.csv": "student_id,gradebook_id\n501,501\n501,502\n",
}
POLICY = "due: 2026-03-04\ntimezone: UTC\npenalty_percent: 10\nmissing: zero\n"
OVERRIDES = "student_id,exercise,score,reason\n505,twice,6,Shown in class\n"
LATER = {
    "later/elma_505_9014_solution.py": RIGHT,
    "later/fira_506_9015_solution.py": RIGHT,
}
NIM = {
    "nim/ada.py": "def best_move(n): return n % 4 or 1",
    "nim/bo & co, jr.py": "def best_move(n): return min(3, n)",
    "nim/cy.py": "def best_move(n): return 1",
    "nim/di.py": "def best_move(n): return 7 if n == 6 else n % 4 or 2",
    "roster.csv": "ID,Name\n4101.0,Zoë Núñez\n4102,Bo <B>\n4103,\n",
}
BATCH = "--course course --out marks --gradebook book.csv"


def record(grade, top):
    def run(words):
        subprocess.run([grade, *words.split()], cwd=top, capture_output=True, check=True)

    def write(files):
        for name, text in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text, encoding="utf-8")

    write({f"course/{name}": text for name, text in COURSE.items()} | FIRST)
    write({"marks/policy.yaml": POLICY, "marks/overrides.csv": OVERRIDES})
    run(f"batch first {BATCH}")
    if not (top / "marks/adjustments.csv").exists():  # The release has none of the rest.
        return
    with open(top / "marks/grades.csv", encoding="utf-8") as file:
        group = next(row["group"] for row in csv.DictReader(file) if row["student_id"] == "503")
    rows = [
        f"group:{group},,Style,1,For all",
        "504,,Style,2,",
        "506,,Style,0.5,",
        "502,,,-1,Absent",
    ]
    write(
        {
            "marks/adjustments.csv": "student_id,exercise,criterion,points,comment\n"
            + "\n".join(rows)
        }
    )
    write({"marks/overrides.csv": OVERRIDES.replace(",6,", ",6 of 12,")})
    write({"marks/policy.yaml": POLICY + "by_hand: [{name: Style, points: 2}]\n"} | LATER)
    run(f"batch first {BATCH}")
    run(f"batch later {BATCH}")

    # A second folder, whose points are held because the criterion has changed since.
    shutil.copytree(top / "marks", top / "outdated")
    write({"outdated/policy.yaml": POLICY + "by_hand: [{name: Style, points: 5}]\n"})
    write({"outdated/overrides.csv": OVERRIDES})
    run(f"batch {BATCH} --out outdated")

    write(NIM)
    run("tournament nim -e 3 --out contest --games 20")
    run("paper quiz --roster roster.csv -e 1 -e 6 --questions 3")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record(sys.argv[1], Path(temporary))
        for cache in list(Path(temporary).rglob("__pycache__")):
            shutil.rmtree(cache)
        shutil.make_archive(sys.argv[2].removesuffix(".zip"), "zip", temporary)
