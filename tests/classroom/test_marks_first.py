"""A batch writes the marks, then finds the suspect lines, and then writes the reports."""

import contextlib
import json
import signal
import sqlite3
import subprocess
import threading

import pytest
from classes import DOUBLE, GREEDY, NEARLY, RIGHT, add_rows, replace_in
from reviewing import new_remark, review
from support import COMMAND, environment, linux_only, make_course, write

from grader.classroom import run
from grader.classroom.planning import BatchRequest
from grader.classroom.scores import marker
from grader.course.catalogue import Course, builtin
from grader.feedback.grading import Grade

BOOK = "Student,ID,SIS User ID,Nim (7)\n    Points Possible,,,10\nAda,1,,\nBo,2,,\nCy,3,,\n"
ZIP = "upload/canvas-feedback.zip"
OFF_BY_ONE = "def best_move(sticks):\n    return sticks % 3 or 1\n"
CLASS = {"ada_1_11_a.py": RIGHT, "bo_2_12_a.py": NEARLY, "cy_3_13_a.py": OFF_BY_ONE}


@pytest.fixture
def room(real_room):
    """A class from Canvas with two wrong programs, each of which has a suspect line."""
    real_room.wants_lines = True
    real_room.hand_in(CLASS, as_zip=True)
    write(real_room.folder / "book.csv", BOOK)
    return real_room


def batch(room, after_each_line=lambda: None, course=None, **callbacks):
    """Run a batch in this process, and return how many programs it searched."""
    searched = []

    def advance():
        searched.append(True)
        after_each_line()

    def show_progress(label, total):
        return contextlib.nullcontext(advance if "lines" in label else lambda: None)

    book = None if course else room.folder / "book.csv"
    source, course = room.folder / room.source, course or builtin()
    request = BatchRequest(source, room.out, course, None, None, 1, gradebook=book, seed=1)
    run.run_batch(request, show_progress, **callbacks)
    return len(searched)


def interrupted_batch(room):
    def press_ctrl_c():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch(room, press_ctrl_c)


def files_of_one_step(room, monkeypatch, course=None):
    """Return the files of a batch whose grading jobs search for the lines themselves."""
    with monkeypatch.context() as patch:
        patch.setattr(marker, "Grade", lambda work, **_: Grade(work, with_lines=True))
        patch.setattr(run, "LineSearch", lambda *_: None)
        assert batch(room, course=course) == 0
    files = room.files
    room.start_over()
    return files


def reports_in(files):
    return sorted(name for name in files if name.startswith("reports/") or name == ZIP)


def test_the_marks_come_first_and_the_final_files_are_those_of_one_step(room, monkeypatch):
    expected, early = files_of_one_step(room, monkeypatch), {}
    assert batch(room, on_marks_ready=lambda count: early.update(room.files)) == 2
    assert room.files == expected
    assert [bool(line) for line in room.column("suspect_line").values()] == [False, True, True]
    assert (len(reports_in(expected)), reports_in(early)) == (4, [])
    assert early["upload/book.csv"] == expected["upload/book.csv"]
    assert {"grades.csv", "grades.xlsx", "class.html"} <= early.keys()


SUITE = """
    from solution import double
    def test_one(): assert double(1) == 2
    def test_three(): assert double(3) == 6
"""
LIMITS = "limits: {cpu_seconds: 0.2, total_seconds: 1}\n"
SHOWN = "shown_tests: [test_task.py::test_one]\nshown_files: [test_task.py]\n"
PRIVATE = "files: [secret.txt]\nexamples: [{call: double(7), returns: 14}]\n"
PLUS_TWO = "def double(n):\n    return 2 + n\n"
RAISES = "def double(n):\n    table = {}\n    return table[n]\n"
QUOTES_FILE = "def double(n):\n    return 2 * n if n < 5 else int(open('secret.txt').read())\n"


@pytest.mark.parametrize(
    ("yaml", "program", "clue"),
    [
        (LIMITS, f"while True:\n    pass\n{PLUS_TWO}", "skipped"),
        (SHOWN, RAISES, "checks"),
        (PRIVATE, QUOTES_FILE, "checks"),
    ],
    ids=["skipped statement", "shown test", "private file"],
)
def test_a_later_search_knows_what_the_report_leaves_out(
    real_room, monkeypatch, yaml, program, clue
):
    room = real_room
    course = Course(make_course(room.folder / "course", SUITE, DOUBLE, yaml).resolve())
    write(course.root / "exercises/task/test_task.py", SUITE.partition("    def test_three")[0])
    write(course.root / "solutions/task/secret.txt", "A secret")
    room.hand_in({"ada.py": program})
    expected, records = files_of_one_step(room, monkeypatch, course), []
    room.wants_lines = False
    room.grade("--course", "course", "--seed", 1)
    with contextlib.closing(sqlite3.connect(room.out / "results.sqlite")) as database:
        records += database.execute("SELECT record FROM results").fetchone()
    assert json.loads(records[0].split("\n")[2])[clue]
    assert batch(room, course=course) == 1
    assert room.files == expected
    assert room.column("suspect_line")["ada"]


def test_after_ctrl_c_a_rerun_finds_only_the_other_lines(room, monkeypatch):
    expected = files_of_one_step(room, monkeypatch)
    interrupted_batch(room)
    assert reports_in(room.files) == []
    monkeypatch.setattr(marker, "Grade", None)  # Nothing may be scored again.
    assert batch(room) == 1
    assert room.files == expected


def test_an_interrupted_batch_leaves_no_report_with_an_old_mark(room):
    batch(room)
    write(room.out / "reports/2.html", "My own notes")
    room.hand_in({**CLASS, "bo_2_22_a.py": GREEDY}, as_zip=True)
    interrupted_batch(room)
    assert room.scores["2"] == 2.5
    assert reports_in(room.files) == ["reports/1.html", "reports/3.html"]
    assert room.files["kept/2-1.html"] == b"My own notes"
    assert [each["student_id"] for each in room.grade()["changes"]] == ["2"]
    assert len(reports_in(room.files)) == 4


@linux_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_the_command_announces_the_marks_before_it_searches(room, stop):
    room.hand_in({f"s{n}_{n}_{n}_a.py": f"{GREEDY}# {n}\n" for n in range(1, 9)}, as_zip=True)
    command = [*COMMAND, *room.words()]
    with subprocess.Popen(
        command,
        cwd=room.folder,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"The marks are ready" in process.stdout.readline()
        process.send_signal(getattr(signal, stop))
        if stop == "SIGINT":
            assert b"The marks are saved" in process.stderr.read()
            assert process.wait() == 130
    assert (list(room.scores.values()), reports_in(room.files)) == ([2.5] * 8, [])
    room.wants_lines = False
    assert room.grade()["graded"] == 0
    assert len(reports_in(room.files)) == 9


def test_an_edit_in_the_review_during_the_search_reaches_the_reports(room):
    def add_a_remark():
        if room.scores["2"] == 8.5:
            with review(room) as server:
                server.ask("change", new_remark("2", "1", "A neat idea"))
                assert server.interrupt()[0] == 0
            assert (room.scores["2"], reports_in(room.files)) == (9.5, [])

    assert batch(room, add_a_remark) == 2
    assert room.scores["2"] == 9.5
    assert "A neat idea" in room.report("2")
    assert "Look at line" in room.report("3")
    assert room.changes == [("2", "exercise-03", "8.5", "9.5", "marks by hand")]


def test_the_search_and_the_reports_wait_while_another_run_has_the_folder(room):
    def lock_for_a_moment():
        other = sqlite3.connect(room.out / "results.sqlite", check_same_thread=False)
        other.execute("BEGIN EXCLUSIVE")
        threading.Timer(1.2, other.close).start()

    assert batch(room, lock_for_a_moment) == 2
    assert "Look at line" in room.report("3")


@pytest.mark.parametrize("row", ["mistake:any,,,1,Close", "2,,,,Look here,,,suspect"])
def test_the_lines_come_first_if_a_row_depends_on_them(room, row):
    room.wants_lines = False
    room.grade("--gradebook", "book.csv")
    add_rows(room.out / "adjustments.csv", row)
    announced = []
    batch(room, on_marks_ready=lambda count: announced.append((count, room.rows)))
    assert announced == [(0, room.rows)]
    assert room.column("suspect_line")["2"]


def test_an_exercise_that_is_edited_before_its_search_gets_no_lines(real_room):
    room = real_room
    root = make_course(room.folder / "course", SUITE, DOUBLE).resolve()
    room.hand_in({"ada.py": PLUS_TWO})

    def edit_the_suite(count):
        replace_in(root / "solutions/task/test_task.py", "double(3) == 6", "double(4) == 8")

    assert batch(room, course=Course(root), on_marks_ready=edit_the_suite) == 0
    assert b"1 program could not be searched" in room.files["class.html"]


def test_without_the_course_a_rerun_writes_the_reports_that_were_waiting(real_room):
    room = real_room
    root = make_course(room.folder / "course", SUITE, DOUBLE).resolve()
    room.hand_in({"ada.py": PLUS_TWO})

    def press_ctrl_c(count):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch(room, course=Course(root), on_marks_ready=press_ctrl_c)
    root.rename(room.folder / "moved")
    assert "Some suspect lines are missing" in room.command("batch", "--out", "marks")
    assert reports_in(room.files) == ["reports/ada.html"]


def test_a_run_that_does_not_search_keeps_the_lines_that_were_found(room):
    room.grade("-e", 3)
    lines = room.column("suspect_line")
    room.wants_lines = False
    room.grade()
    assert room.column("suspect_line") == lines
    room.command("batch", "--out", "marks", "--no-lines")
    assert room.column("suspect_line") == lines
    assert "Look at line" in room.report("3")


def test_lines_go_for_good_once_the_exercise_forbids_them(real_room):
    room = real_room
    root = make_course(room.folder / "course", SUITE, DOUBLE)
    room.hand_in({"ada.py": PLUS_TWO})
    room.wants_lines = True
    room.grade("--course", "course")
    assert "Look at line" in room.report("ada")
    spec = root / "exercises/task/exercise.yaml"
    write(spec, spec.read_text() + "\nsuspect_lines: false\n")
    room.grade()
    room.command("batch", "--out", "marks")
    assert "Look at line" not in room.report("ada")


def test_a_first_run_counts_no_work_as_unchanged(real_room):
    real_room.hand_in({f"s{n}/solution.py": RIGHT + "#" * (n % 4) for n in range(12)})
    summary = real_room.grade("-e", 3)
    assert (summary["graded"], summary["reused"]) == (12, 0)
