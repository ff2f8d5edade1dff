"""Follows a teacher through a term, with mistakes. Each cell is always right, or left unchanged."""

import csv
import io
import shutil

import pytest
from classes import DOUBLE, FOUR_CHECKS, Classroom, right_up_to
from support import BEST_MOVE, make_course, run, write

NAMES = ("ada", "bo", "cy", "di", "ed")
BOOK = '"Last Name","First Name","Username","Week 1 [Total Pts: 100 Score] |1"'
BOOK += ',"Week 2 [Total Pts: 100 Score] |2","Essay [Total Pts: 100 Score] |3"\n'
BOOK += "".join(f'"{name.title()}","A","{name}","","","77"\n' for name in NAMES)
POLICY = "due: 2026-03-04 23:59\ntimezone: UTC\npenalty_percent: 10\nmissing: zero\n"
NIM = "from solution import best_move\ndef test_it(): assert best_move(6) == 1"
MISERE = "def best_move(sticks):\n    return (sticks - 1) % 4 or 1\n"


def sent(name, day, text):
    """Return the file of a Blackboard download for work that was handed in on this day of March."""
    return {f"Work_{name}_attempt_2026-03-{day:02}-12-00-00_solution.py": text}


class Week(Classroom):
    """The marks folder of one week's assignment."""

    def __init__(self, folder, number, exercise):
        super().__init__(folder, uses_ready_made=True)
        self.out, self.number = folder / f"week-{number}", number
        self.flags = {"--course": "course", "-e": exercise, "--gradebook": "book.csv"}
        self.flags["--column"] = f"Week {number}"

    def words(self, *options):
        return ["batch", self.source, "--out", self.out.name, "--jobs", "1", *options]

    def check(self, cells, without=()):
        """Run a batch without the flags in `without`, and check the gradebook and the change log.

        `cells` has each student's expected cell, separated by commas. An empty one is left
        unchanged.
        """
        was = (self.marks, self.changes) if self.out.joinpath("grades.csv").exists() else None
        self.grade(*(w for pair in self.flags.items() if pair[0] not in without for w in pair))
        rows = list(csv.reader(io.StringIO(self.files["upload/book.csv"].decode())))[1:]
        assert [row.pop(2 + self.number) for row in rows] == cells.split(",")
        assert [row[3:] for row in rows] == [["", "77"]] * len(NAMES)
        if was:
            marks, now, log = was[0], self.marks, self.changes
            changed = {(*key, marks[key], now[key]) for key in now if marks[key] != now[key]}
            assert log[: len(was[1])] == was[1]
            assert changed == {row[:4] for row in log[len(was[1]) :]}
            assert changed == {tuple(each.values())[1:5] for each in self.summary["changes"]}

    def step(self, cells, causes=""):
        """Check a run with all flags, then one without each flag in turn, then one without any."""
        self.check(cells)
        assert {each["cause"] for each in self.summary["changes"]} == {*causes.split(",")} - {""}
        for flag in self.flags:
            self.check(cells, without=[flag])
        self.check(cells, without=self.flags)

    def is_refused(self, *options):
        """Assert that a batch with these options is refused, and changes no file."""
        before = self.files, (self.out / "results.sqlite").read_bytes()
        assert "Nothing was changed" in self.refusal(*options)
        assert (self.files, (self.out / "results.sqlite").read_bytes()) == before


@pytest.mark.timeout(900)
def test_a_term(tmp_path):
    course = make_course(tmp_path / "course", FOUR_CHECKS, DOUBLE, id="twice")
    make_course(course, NIM, MISERE, id="misere")
    write(tmp_path / "book.csv", BOOK)
    one, two = Week(tmp_path, 1, "twice"), Week(tmp_path, 2, "misere")

    write(one.out / "policy.yaml", POLICY)
    write(one.out / "extensions.csv", "student_id,until\ned,2999-01-01\n")
    files = sent("ada", 3, DOUBLE) | sent("bo", 3, right_up_to(3)) | sent("cy", 4, right_up_to(1))
    one.download("first", files)
    one.step("100,75,25,0,")

    one.download("late", sent("cy", 5, DOUBLE) | sent("di", 6, right_up_to(2)))
    one.step("100,75,90,40,", "other work; lateness")
    assert one.attention("kept").keys() == {"ada", "bo"}

    write(one.out / "extensions.csv", "student_id,until\ned,2999-01-01\ndi,2 days\n")
    one.step("100,75,90,50,", "lateness")

    write(one.out / "overrides.csv", "student_id,exercise,score,reason\nbo,twice,8,Shown\n")
    one.source = "first"  # The old download again. Cy's and Di's late work stands.
    one.step("100,80,90,50,", "override")

    corrected = FOUR_CHECKS.replace("double(3) == 6", "double(0) == 0")
    make_course(course, corrected, DOUBLE, id="twice")
    one.step("100,80,90,75,", "suite or seed changed")

    make_course(course, corrected, DOUBLE, "points: 20", id="twice")
    one.step("100,,90,75,", "points changed,points changed; override held or removed")
    assert "gives 8 of 10" in one.held["bo"]
    write(one.out / "overrides.csv", "student_id,exercise,score,reason\nbo,,16 of 20,Shown\n")
    one.step("100,80,90,75,", "override")

    two.download("second", sent("ada", 20, MISERE) | sent("bo", 20, BEST_MOVE))
    one.source = "second"
    one.is_refused()
    one.is_refused("--course", "course", "-e", "misere", "--column", "Week 2")
    one.is_refused("--course", "course", "-e", "twice")
    two.step("100,0,,,")

    shutil.move(course, tmp_path / "moved")
    assert "no longer at" in two.refusal("--regrade")
    two.flags["--course"] = "moved"
    two.step("100,0,,,")

    term = run("total", "week-1", "week-2", cwd=tmp_path)
    assert term.out.splitlines() == [
        "student_id,name,week-1,week-2,total,max_total",
        "ada,A Ada,20,10,30,30",
        "bo,A Bo,16,0,16,30",
        "cy,A Cy,18,0,18,30",
        "di,A Di,15,0,15,30",
        "ed,A Ed,,0,,30",
    ]
    assert "1 mark held back" in term.err
