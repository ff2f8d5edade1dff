"""Compares notebook exercises with nbgrader and Otter: each question's points, and the time.

Usage: python tests/benchmarks/notebooks.py BIN NBGRADER OTTER [STUDENTS]
BIN is the `bin` folder of an environment with nbgrader, otter-grader, pandas and matplotlib.
Its NumPy must be 1.x: with NumPy 2, the master of Otter's tutorial fails its own tests in Otter.
NBGRADER and OTTER are checkouts of jupyter/nbgrader and ucbds-infra/otter-grader.
With 0 STUDENTS, nothing is timed. Exits 1 if any points differ, or if we are not 5 times faster.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import GRADE, JOBS

sys.path.append(str(Path(__file__).parents[1]))
import masters

BIN, NBGRADER, OTTER = (Path(each).absolute() for each in sys.argv[1:4])
GUIDE, TUTORIAL = NBGRADER / "nbgrader/docs/source/user_guide", OTTER / "docs/tutorial"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
THEIRS = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
READ_GRADES = """
import json, nbgrader.api
with nbgrader.api.Gradebook("sqlite:///gradebook.db") as book:
    print(json.dumps({
        each.student.id: {g.name: g.auto_score for n in each.notebooks for g in n.grades
                          if g.cell_type == "code" and g.auto_score is not None and n.name == NAME}
        for each in book.assignment_submissions("ps")}))
"""


def native(folder, tool, *words):
    done = subprocess.run(
        [BIN / tool, *words], cwd=folder, env=THEIRS, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(f"{tool} {words[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def make_exercise(folder, master):
    words = ["new", "ps", "--notebook", master, "--isolation", "shared", "--course", "course"]
    subprocess.run([GRADE, *words], cwd=folder, check=True, **QUIET)


def our_points(folder, work):
    words = [GRADE, "ps", work, "--course", "course", "--format", "json", "--no-lines"]
    done = subprocess.run(words, cwd=folder, capture_output=True, check=False)
    return masters.points_by_question(json.loads(done.stdout)["checks"])


def count_differences(title, theirs, ours):
    """Compare two tables of points by student and question, for the questions that we grade."""
    pairs = [(student, question) for student in ours for question in ours[student]]
    different = [(s, q) for s, q in pairs if abs(theirs[s].get(q, -1) - ours[s][q]) > 0.01]
    print(f"{title}: {len(ours)} students, {len(pairs)} scores, {len(different)} differ")
    for student, question in different:
        print(
            f"  {student}, {question}: {theirs[student].get(question)}, and ours is",
            ours[student][question],
        )
    return len(different)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def start_nbgrader(folder, name, text):
    """Make a course for nbgrader and one for us from a master, and return nbgrader's starter."""
    save(folder / f"source/ps/{name}.ipynb", text)
    native(folder, "nbgrader", "generate_assignment", "ps")
    make_exercise(folder, f"source/ps/{name}.ipynb")
    return (folder / f"release/ps/{name}.ipynb").read_text(encoding="utf-8")


def nbgrader_points(folder, name):
    return json.loads(native(folder, "python", "-c", READ_GRADES.replace("NAME", repr(name))))


def compare_nbgrader(title, folder, name):
    native(folder, "nbgrader", "autograde", "ps")
    ours = {each.name: our_points(folder, each) for each in sorted(folder.glob("submitted/*"))}
    return count_differences(title, nbgrader_points(folder, name), ours)


def nbgrader_guide(folder):
    start_nbgrader(folder, "problem1", (GUIDE / "source/ps1/problem1.ipynb").read_text())
    for each in GUIDE.glob("submitted/*/ps1/problem1.ipynb"):
        save(folder / f"submitted/{each.parents[1].name}/ps/problem1.ipynb", each.read_text())
    return compare_nbgrader("nbgrader's user guide", folder, "problem1")


def nbgrader_own(folder):
    starter = start_nbgrader(folder, "lab", masters.dumps(masters.NBGRADER))
    for student, (texts, _) in masters.NBGRADER_STUDENTS.items():
        work = masters.dumps(masters.filled_in(starter, texts))
        save(folder / f"submitted/{student}/ps/lab.ipynb", work)
    return compare_nbgrader("Our master for nbgrader", folder, "lab")


def compare_otter(title, folder, master, works):
    """`works` gives the students' notebooks, from the text of Otter's starter."""
    make_exercise(folder, master)
    native(folder, "otter", "assign", "--no-pdfs", "--no-run-tests", master, "dist")
    (autograder,) = folder.glob("dist/autograder/*.zip")
    theirs, ours = {}, {}
    for student, text in works((folder / "dist/student" / master).read_text()).items():
        save(path := folder / student / master, text)
        native(path.parent, "otter", "run", "--no-logo", "-a", autograder, master)
        tests = json.loads((path.parent / "results.json").read_text())["tests"]
        theirs[student] = {each["name"]: each["score"] for each in tests if "score" in each}
        ours[student] = our_points(folder, path)
    return count_differences(title, theirs, ours)


def otter_tutorial(folder):
    shutil.copy(TUTORIAL / "demo.ipynb", folder)
    shutil.copy(TUTORIAL / "requirements.txt", folder)
    works = {each.stem: each.read_text() for each in TUTORIAL.glob("submissions/ipynbs/*.ipynb")}
    return compare_otter("Otter's tutorial", folder, "demo.ipynb", lambda starter: works)


def otter_own(folder):
    def works(starter):
        students = masters.OTTER_STUDENTS.items()
        return {name: masters.dumps(masters.filled_in(starter, own)) for name, (own, _) in students}

    save(folder / "lab.ipynb", masters.dumps(masters.OTTER))
    return compare_otter("Our master for Otter", folder, "lab.ipynb", works)


def speed(folder, count):
    """Time both on a class that is all different and a third wrong, and return the ratio."""
    starter = start_nbgrader(folder, "problem1", (GUIDE / "source/ps1/problem1.ipynb").read_text())
    for number in range(count):
        first = 0 if number % 3 == 0 else 1
        texts = {
            "squares": f"def squares(n):\n    if n < 1:\n        raise ValueError({number})\n"
            f"    return [i * i for i in range({first}, n + 1)]",
            "sum_of_squares": "def sum_of_squares(n):\n    return sum(squares(n))",
            "sum_of_squares_application": "sum_of_squares(4)",
        }
        work = masters.dumps(masters.filled_in(starter, texts))
        save(folder / f"submitted/s{number}/ps/problem1.ipynb", work)
    # nbgrader grades one student at a time, so each job gets a copy of the course with its share.
    shares = [shutil.copytree(folder, folder.with_name(f"share{job}")) for job in range(JOBS)]
    for job, share in enumerate(shares):
        for number in (each for each in range(count) if each % JOBS != job):
            shutil.rmtree(share / f"submitted/s{number}")
    began = time.perf_counter()
    command = [BIN / "nbgrader", "autograde", "ps"]
    jobs = [subprocess.Popen(command, cwd=each, env=THEIRS, **QUIET) for each in shares]
    if any(each.wait() for each in jobs):
        sys.exit("nbgrader autograde failed")
    middle = time.perf_counter()
    words = ["batch", "submitted", "--course", "course", "--out", "marks", "--jobs", str(JOBS)]
    subprocess.run([GRADE, *words], cwd=folder, check=True, **QUIET)
    theirs, ours = middle - began, time.perf_counter() - middle

    points = {id: own for each in shares for id, own in nbgrader_points(each, "problem1").items()}
    with open(folder / "marks/grades.csv", encoding="utf-8-sig") as file:
        scores = {row["student_id"]: float(row["raw_score"]) for row in csv.DictReader(file)}
    if scores != {id: sum(own.values()) for id, own in points.items()}:
        sys.exit("The class's scores differ")
    print(f"{count} notebooks: {ours:.1f} s. nbgrader takes {theirs / ours:.1f} times as long")
    return theirs / ours


def main(count):
    with tempfile.TemporaryDirectory() as top:
        differences = 0
        for compare in (nbgrader_guide, nbgrader_own, otter_tutorial, otter_own):
            (folder := Path(top, compare.__name__)).mkdir()
            differences += compare(folder)
        is_slow = count and speed(Path(top, "class"), count) < 5
    sys.exit(1 if differences or is_slow else 0)


main(int(sys.argv[4]) if sys.argv[4:] else 100)
