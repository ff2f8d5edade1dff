"""A class hands in two notebooks, whose answers in words are marked by hand."""

import json
import shutil

import pytest
from classes import Classroom, add_rows, table
from masters import NBGRADER, NBGRADER_STUDENTS, answer, cell, dumps, filled_in
from playwright.sync_api import expect
from reviewing import press, review
from support import BEST_MOVE, notebook, run, write

ESSAY = [cell("Say why.", "markdown"), answer("essay", "Mine", "markdown", grade=True, points=3)]
RIGHT = NBGRADER_STUDENTS["right"][0]


def hand_in(room, student, id, texts, name=None):
    cells = filled_in((room.folder / f"exercises/{id}/{id}.ipynb").read_text(), texts)
    room.hand_in({f"{student}/{name or id}.ipynb": dumps([cell("Name", "markdown"), *cells])})


def marks(room, *columns):
    rows = table(room.out / "grades.csv")
    return {(e["student_id"], e["exercise"]): tuple(e[name] for name in columns) for e in rows}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("notebooks"))
    for id, cells in (("lab", NBGRADER), ("words", ESSAY)):
        write(room.folder / f"source/{id}.ipynb", dumps(cells))
        room.command("new", id, "--notebook", f"source/{id}.ipynb", "--isolation", "shared")
    hand_in(room, "ada", "lab", RIGHT, name="Untitled1")
    hand_in(room, "ada", "words", {"essay": "It *is* so."}, name="Untitled2")
    hand_in(room, "bo", "lab", RIGHT | {"first": "x = 0"})
    hand_in(room, "bo", "words", {})
    room.grade()
    return room


@pytest.fixture
def room(graded_once, tmp_path):
    shutil.copytree(graded_once.folder, tmp_path, dirs_exist_ok=True)
    return Classroom(tmp_path)


def test_each_notebook_finds_its_exercise_and_waits_for_its_points_by_hand(room):
    assert marks(room, "score", "max_score", "held") == {
        ("ada", "lab"): ("4.5", "7.5", "to-be-marked"),
        ("ada", "words"): ("0", "3", "to-be-marked"),
        ("bo", "lab"): ("3.5", "7.5", "to-be-marked"),
        ("bo", "words"): ("0", "3", "to-be-marked"),
    }
    add_rows(
        room.out / "adjustments.csv", "ada,words,essay,2.5,", "ada,lab,why,2,", "ada,lab,drawing,1,"
    )
    room.grade("--course", ".")
    found = marks(room, "score", "held")
    assert (found["ada", "lab"], found["ada", "words"]) == (("7.5", ""), ("2.5", ""))

    hand_in(room, "ada", "words", {"essay": "It is not so."}, name="Untitled2")
    assert "There is new work since" in json.dumps(room.grade("--course", "."))


def test_a_marker_marks_an_answer_beside_its_cell_in_an_anonymous_pack(room, page):
    room.command("split", "marks", "--markers", "ann", "--out", "packs", "--anonymous")
    rows = table(room.folder / "packs/ann/grades.csv")
    alias = next(each["student_id"] for each in rows if each["score"] == "4.5")
    with review(room, "packs/ann") as server:
        page.goto(f"{server.address}#student={alias}&exercise=lab")
        expect(page.get_by_label("why, of 2: points")).to_be_focused()
        expect(page.locator(".answer.current")).to_have_text("Marked by hand: why, of 2")
        expect(page.locator(".answer.current + .prose")).to_have_text("Because.")
        page.locator(".answer", has_text="drawing").click()
        press(page, " 0.5", "Tab")
        expect(page.locator("dialog")).to_contain_text("5 / 7.5")
        server.interrupt()
    room.command("merge", "marks", "packs/ann")
    assert marks(room, "score")["ada", "lab"] == ("5",)


def test_an_answer_that_a_stub_replaces_is_listed(tmp_path):
    room = Classroom(tmp_path)
    stub = "def best_move(sticks):\n    raise NotImplementedError()"
    room.hand_in({"ada.ipynb": notebook(BEST_MOVE, stub), "bo.py": f"{BEST_MOVE}{stub}\n"})
    said = json.dumps(room.grade("-e", 3))
    assert "best_move is written at cell 2, line 1, but the unwritten best_move at cell 3" in said
    assert "best_move is written at line 1, but the unwritten best_move at line 3" in said


@pytest.mark.parametrize("named", ["", "main.ipynb"])
def test_a_notebook_can_run_another(tmp_path, named):
    write(tmp_path / "My tools.ipynb", notebook(" def rest(n):\n     return n % 4", "oops("))
    answer = "def best_move(sticks):\n    return rest(sticks) or 1"
    write(tmp_path / "main.ipynb", notebook('%run "./My tools.ipynb"', answer))
    assert run(3, tmp_path / named, "--format", "json").score == 10


def test_a_second_version_is_listed_and_a_package_that_is_not_allowed_holds_the_mark(room):
    hand_in(room, "cy", "lab", RIGHT | {"first": "x = 0"})
    hand_in(room, "cy", "lab", RIGHT, name="lab-final")
    hand_in(room, "di", "lab", {})
    hand_in(room, "di", "lab", RIGHT, name="lab-Copy1")
    hand_in(room, "ed", "lab", RIGHT | {"first": "import numpy\nx = numpy.sum([6])"})
    room.grade("--course", ".")
    listed, found = room.attention("doubtful"), marks(room, "score")
    assert (found["cy", "lab"], found["di", "lab"]) == (("3.5",), ("4.5",))
    assert "and not lab-final.ipynb" in listed["cy"] and "di" not in listed
    assert marks(room, "held")["ed", "lab"] == ("unlisted-package",)
