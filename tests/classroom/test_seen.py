"""A "seen" row is for the notices that were shown when it was written."""

from classes import RIGHT, add_rows
from support import write

CANVAS = "Student,ID,Section,Nim (1)\nPoints Possible,,,10\nAda,11,A,\nBo,12,A,\n"


def tick(room, row):
    add_rows(room.out / "adjustments.csv", row)
    room.grade()


def test_it_takes_a_notice_about_files_off_the_list_but_points_do_not(room):
    room.hand_in({"ada_11_901_a.py": RIGHT, "bo_12_text.html": "<html>def best_move</html>"})
    room.grade()
    assert room.attention("files").keys() == {"12"}
    tick(room, "12,,,1,A point")
    assert room.attention("files").keys() == {"12"}
    tick(room, "12,,seen,,")
    assert (room.attention("files"), room.held.keys()) == ({}, {"12"})
    assert "Seen (1)" in room.files["class.html"].decode()


def test_it_takes_a_notice_about_the_gradebook_off_the_list(room):
    room.hand_in({"ada_11_901_a.py": RIGHT, "bo_12_902_a.py": RIGHT})
    room.fill(CANVAS)
    room.fill(CANVAS.replace("Ada,11,A,", "Ada,11,A,4"))
    assert room.attention("gradebook").keys() == {"11"}
    tick(room, "11,,seen,,")
    assert room.attention("gradebook") == {}


def test_it_hides_no_penalty_that_came_later(room):
    room.hand_in({"ada_LATE_11_901_a.py": RIGHT, "bo_12_902_a.py": RIGHT})
    room.grade()
    tick(room, "11,,seen,,")
    assert room.attention("lateness") == {}
    write(room.out / "policy.yaml", "due: 2026-03-04\ntimezone: UTC\npenalty_percent: 10\n")
    room.grade()
    assert "one day late" in room.attention("lateness")["11"]
    tick(room, "11,,seen,,Noted")
    write(room.out / "policy.yaml", "due: 2026-03-04\ntimezone: UTC\npenalty_percent: 30\n")
    room.grade()
    assert "costs 30%" in room.attention("lateness")["11"]


def test_it_hides_nothing_about_new_work(room):
    room.hand_in({"ada.py": "def best_move(:\n", "bo.py": RIGHT, "cy.py": RIGHT})
    room.grade()
    tick(room, "ada,,seen,,")
    assert room.attention("load_error") == {}
    room.hand_in({"ada.py": "def best_move(: # Again\n"})
    room.grade()
    assert room.attention("load_error").keys() == {"ada"}
