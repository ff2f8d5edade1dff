"""A marks folder opens without its course and under another Python, and grades nothing again."""

import os
import shutil

import pytest
from classes import DOUBLE, FOUR_CHECKS, Classroom, add_rows, right_up_to
from servers import Server
from support import make_course, run, write

from grader.classroom.record.gradings import GradingFacts, this_machine
from grader.classroom.record.history import open_marks_store
from grader.classroom.stored_json import convert

BOOK = "Student,ID,Section,Task (1)\nPoints Possible,,,100\n" + "".join(
    f"{name},{id},A,\n" for id, name in enumerate(("Ada", "Bo", "Cy", "Di", "Ed"), start=11)
)
WORK = {
    "ada_11_901_a.py": DOUBLE,
    "bo_LATE_12_902_a.py": right_up_to(2),
    "cy_13_903_a.py": "def double(:\n",
    "di_14_text.html": "<html>def double</html>",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("linux"))
    make_course(room.folder / "course", FOUR_CHECKS, DOUBLE)
    room.hand_in(WORK)
    write(room.out / "policy.yaml", "due: 2026-03-04\ntimezone: UTC\npenalty_percent: 10\n")
    room.fill(BOOK, "--course", "course")
    return room


@pytest.fixture
def laptop(original, tmp_path):
    """The marks folder and the download, on a machine that has neither course nor gradebook."""
    room = Classroom(tmp_path)
    for name in ("marks", "class"):
        shutil.copytree(original.folder / name, tmp_path / name)
    hidden = original.folder.rename(original.folder.with_name("out-of-reach"))
    yield room
    hidden.rename(original.folder)


def outputs(room):
    """Return the outputs that must not depend on the machine. The others list today's notices."""
    return {n: data for n, data in room.files.items() if n not in ("class.html", "grades.xlsx")}


@pytest.mark.parametrize("source", [[], ["class"]], ids=["no download", "the same download"])
def test_a_batch_without_the_course_gives_the_same_outputs_and_says_so(laptop, source):
    before = outputs(laptop)
    said = laptop.command("batch", *source, "--out", "marks")
    assert "Programs run: 0" in said and "stored results were used" in said
    assert outputs(laptop) == before


def test_decisions_and_a_fresh_gradebook_apply_without_the_course(laptop):
    add_rows(laptop.out / "extensions.csv", "12,task,2 days")
    add_rows(laptop.out / "adjustments.csv", "11,,,-1,Why?,,,2")
    cells = laptop.cells(BOOK.replace("Task (1)", "Task (2)"), "--column", "Task")
    assert cells == {"Task (2)": {"11": "90", "12": "50", "13": "0", "14": "", "15": ""}}
    assert laptop.summary["from_store"] and "return 2 * n -1 Why?" in laptop.report("11")


def test_every_marking_command_works_without_the_course_and_says_so(laptop):
    assert "stored results" in laptop.command("split", "marks", "--markers", "ann", "--out", "p")
    add_rows(laptop.folder / "p/ann/adjustments.csv", "11,,,-2,")
    assert "stored results" in laptop.command("merge", "marks", "p/ann")
    total = laptop.command("total", "marks")
    assert "11,Ada,8,8,10" in total and "stored results" in total
    with Server("review", "marks", cwd=laptop.folder, is_warm=True) as server:
        assert "stored results were used" in server.request("")[1]
        item = server.ask("item?student=12&exercise=task&files=1")
        assert (item["row"]["score"], item["files"][0]["name"]) == (4.5, "a.py")


@pytest.mark.parametrize("options", [["--regrade"], ["--seed", 5], []])
def test_what_needs_grading_asks_for_the_course_and_changes_nothing(laptop, options):
    if not options:
        laptop.hand_in({"ed_15_905_a.py": DOUBLE})
    before = laptop.files
    assert "Say where it is with --course" in laptop.refusal(*options)
    assert laptop.files == before


def test_forgetting_a_student_needs_no_course_and_leaves_no_trace(laptop):
    laptop.command("batch", "--out", "marks", "--forget", "12")
    assert laptop.column("status")["12"] == "missing"
    assert b"if n <= 2" not in (laptop.out / "results.sqlite").read_bytes()


def pretend_graded_elsewhere(room):
    with open_marks_store(room.out) as store:
        (facts,) = store.read_records("grading", dict)
        assert convert(facts, GradingFacts).machine == this_machine()
        store.save_records("grading", [facts | {"machine": "Python 3.9 on Linux"}])
        store.commit()


def test_another_python_grades_again_only_if_the_exercise_has_changed(real_room):
    room = real_room
    room.own_course()
    room.hand_in({"ada.py": right_up_to(3)})
    room.grade()
    pretend_graded_elsewhere(room)
    assert room.grade()["from_store"]
    write(room.folder / "solutions/task/test_task.py", FOUR_CHECKS.replace("(4) == 8", "(0) == 0"))
    said = room.command("split", "marks", "--markers", "ann", "--out", "packs")
    assert ("has changed in the course" in said, room.scores) == (True, {"ada": 7.5})
    assert (room.grade()["graded"], room.scores) == (1, {"ada": 10})


def test_a_machine_that_cannot_confine_code_uses_the_stored_results(real_room):
    real_room.own_course()
    real_room.hand_in({"ada.py": DOUBLE})
    real_room.grade()
    unconfined = {"env": {"PLYGRADE_HOST": "spawned"}}
    assert real_room.grade(**unconfined)["from_store"]
    real_room.hand_in({"bo.py": DOUBLE})
    assert "--unconfined" in real_room.refusal(**unconfined)


def test_a_mark_that_comes_to_depend_on_an_ungraded_attempt_waits_for_a_batch(room):
    room.own_course()
    name = "Task_ada_attempt_2026-03-{:02}-10-00-00_a.py"
    room.hand_in({name.format(1): right_up_to(3), name.format(9): DOUBLE})
    room.grade()
    policy = "due: 2026-03-04\ntimezone: UTC\npenalty_percent: 10\nattempts: best\n"
    write(room.out / "policy.yaml", policy)
    room.command("split", "marks", "--markers", "ann", "--out", "packs")
    assert room.column("held") == {"ada": "ungraded-attempt"}
    room.grade()
    assert (room.scores, room.held) == ({"ada": 7.5}, {})


@pytest.mark.skipif(not os.environ.get("OTHER_PYTHON"), reason="OTHER_PYTHON is not set")
def test_a_folder_opens_under_a_real_other_python(laptop):
    """OTHER_PYTHON names another version of Python, in which Plygrade is installed."""
    before, command = outputs(laptop), [os.environ["OTHER_PYTHON"], "-m", "grader"]
    done = run("batch", "--out", "marks", "--format", "json", command=command, cwd=laptop.folder)
    assert (done.json["graded"], done.json["from_store"]) == (0, True)
    assert outputs(laptop) == before
