"""A team's work, and the rows that may be for a team or for one member."""

import zipfile

import pytest
from classes import GREEDY, RIGHT
from support import write

BOOK = "Student,ID,Section,Nim (1)\nAda A,501,S,\nBo B,502,S,\nCy C,503,S,\n"
OVERRIDES = "student_id,score,reason\n"


@pytest.fixture
def team(room):
    room.hand_in({"teamred_501_9001_a.py": GREEDY})
    write(room.out / "matches.csv", "student_id,gradebook_id\n501,501\n501,502\n501,503\n")
    return room


@pytest.mark.parametrize(
    ("who", "cells"),
    [
        ("teamred", "8,8,8"),
        ("Team: 501", "8,8,8"),
        ("student:501", "8,2.5,2.5"),
        ("Ada A", "8,2.5,2.5"),
        ("501", "8,,"),
    ],
)
def test_an_override_for_a_team_or_for_the_member_who_has_its_id(team, who, cells):
    write(team.out / "overrides.csv", f"{OVERRIDES}{who},8,Done again\n")
    assert list(team.cells(BOOK)["Nim (1)"].values()) == cells.split(",")
    assert all('"team:501" or "student:501"' in each for each in team.held.values())


def test_a_submitter_who_is_not_listed_with_their_partners_gets_no_zero(team):
    write(team.out / "matches.csv", "student_id,gradebook_id\n501,502\n501,503\n")
    write(team.out / "policy.yaml", "missing: zero")
    for _ in range(2):
        assert team.cells(BOOK) == {"Nim (1)": {"501": "", "502": "2.5", "503": "2.5"}}
        assert 'add the row "501,501"' in team.held["501"]
    assert "would go to Ada A" in team.attention("files")["502"]


def test_a_teams_work_under_two_ids_is_joined_even_if_it_is_listed_afterwards(room):
    room.hand_in({"teamred_501_9001_a.py": GREEDY, "teamred_502_9002_a.py": RIGHT})
    room.fill(BOOK)
    write(room.out / "matches.csv", "student_id,gradebook_id\n501,Ada A\n501,Bo B\n501,503\n")
    assert set(room.cells(BOOK)["Nim (1)"].values()) == {"10"}
    assert room.attention("unmatched") == {}


WORKSHEET = "Identifier,Full name,Status,Group,Grade,Maximum grade\n" + "".join(
    f"Participant {number},{name},-,{team},,10\n"
    for number, name, team in [(11, "Ada", "Red"), (12, "Bo", "Red"), (13, "Cy", "Blue")]
)


def reports(room):
    with zipfile.ZipFile(room.out / "upload/moodle-feedback.zip") as archive:
        return {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}


def test_a_moodle_teams_number_is_for_its_report_and_a_students_for_their_rows(room):
    room.hand_in({"Red_13_assignsubmission_file/a.py": RIGHT})
    room.hand_in({"Blue_12_assignsubmission_file/a.py": GREEDY})
    write(room.out / "overrides.csv", f"{OVERRIDES}13,4,Shown\n")
    room.fill(WORKSHEET)
    assert room.scores == {"11": 10, "12": 10, "13": 4}
    assert "Report for Red" in reports(room)["13"] and "4 / 10" in reports(room)["12"]

    write(room.out / "adjustments.csv", "student_id,points,comment\n11,,See me\n")
    room.download("again", {"Blue_12_assignsubmission_file/a.py": GREEDY})
    room.grade("--forget", "13")
    assert (reports(room).keys(), room.attention("files").keys()) == ({"12"}, {"11", "12"})
    assert (room.scores["11"], '--forget "Blue"' in room.attention("kept")[None]) == (10, True)
    room.grade("--forget", "Red")
    assert room.column("status")["11"] == "missing"


def test_a_change_of_moodles_teams_moves_no_work_and_no_decision(room):
    room.hand_in({"Red_71_assignsubmission_file/a.py": RIGHT})
    room.hand_in({"Blue_72_assignsubmission_file/a.py": GREEDY})
    write(room.out / "adjustments.csv", "student_id,points,comment\nBlue,-2,Copied\n")
    room.fill(WORKSHEET)
    changed = WORKSHEET.replace("Bo,-,Red", "Bo,-,Blue") + "Participant 14,Di,-,Red,,10\n"
    for is_store_lost in (False, True, False):
        if is_store_lost:
            (room.out / "results.sqlite").unlink()
        assert b"Bo,-,Blue,,10" in room.fill(changed)
        assert "has joined Red" in room.attention("unmatched")["14"]
        assert "now has in Blue" in str(room.summary["attention"])
        assert (room.held.keys(), room.scores["14"]) == ({"12"}, 10)
        assert b"Copied" not in room.files["reports/12.html"]
    write(room.out / "matches.csv", "student_id,gradebook_id\n71,11\n71,12\n72,13\n")
    assert b"Bo,-,Blue,10,10" in room.fill(changed)
    assert (room.scores["13"], 'add the row "71,14"' in room.held["14"]) == (0.5, True)
    assert not (room.out / "upload/moodle-feedback.zip").exists()


@pytest.mark.parametrize(
    ("rows", "cell"), [("", ""), ("hw-bo,bo", "2.5"), ("hw-red,ann\nhw-red,bo", "10")]
)
def test_a_member_with_work_of_their_own_waits_for_the_teacher(room, rows, cell):
    room.hand_in({"hw-red/a.py": RIGHT, "hw-bo/a.py": GREEDY})
    write(room.out / "matches.csv", f"student_id,gradebook_id\n{rows}\n")
    write(room.out / "adjustments.csv", "student_id,points,comment\nred,,Well done\n")
    filled = room.fill("username,team,Nim\nann,red,\nbo,red,\n").decode()
    assert filled == f"username,team,Nim\nann,red,10\nbo,red,{cell}\n"
    assert (len(room.rows), room.column("comment")["ann"]) == (2, "Well done")


def test_a_listed_members_own_work_is_listed_and_can_be_made_to_count(team):
    team.hand_in({"bob_502_9002_a.py": RIGHT})
    assert team.cells(BOOK)["Nim (1)"]["502"] == "2.5"
    assert 'with "502,502"' in team.attention("unmatched")["502"]
    assert list(team.scores) == ["501", "502", "503"]
    write(team.out / "matches.csv", team.files["matches.csv"] + b"502,502\n")
    assert team.cells(BOOK)["Nim (1)"] == {"501": "2.5", "502": "10", "503": "2.5"}


def test_a_row_for_a_team_that_is_dissolved_holds_its_members(team):
    write(team.out / "overrides.csv", f"{OVERRIDES}teamred,8,Done again\n")
    team.fill(BOOK)
    (team.out / "matches.csv").unlink()
    for _ in range(2):
        assert set(team.cells(BOOK)["Nim (1)"].values()) == {""}
        assert "no longer names them" in team.held["501"]


def test_teams_and_their_rows_outlive_the_store(room):
    room.hand_in({"Red_13_assignsubmission_file/a.py": RIGHT})
    write(room.out / "adjustments.csv", "student_id,points,comment\nRed,-3,\n")
    filled = room.fill(WORKSHEET)
    (room.out / "results.sqlite").unlink()
    room.download("late", {"Blue_12_assignsubmission_file/a.py": GREEDY})
    assert room.fill(WORKSHEET) == filled.replace(b"Blue,", b"Blue,2.5")
    assert (room.scores["11"], room.attention("decision")) == (7, {})
