"""Due dates, extensions and overrides in a batch, and errors in the teacher's files."""

import os

import pytest
from classes import GREEDY, RIGHT
from support import merge_bomb, write

DUE = "due: 2026-03-04 23:59\ntimezone: America/New_York\npenalty_percent: 10\n"


def at(times):
    """Return a Blackboard download with right work, given each student's day and time in March."""
    return {f"Nim_{id}_attempt_2026-03-{time}_a.py": RIGHT for id, time in times.items()}


def test_lateness_extensions_and_overrides_need_no_regrade(real_room):
    late = dict.fromkeys(["cy", "di", "ed", "flo"], "06-12-00-00")
    real_room.hand_in(at({"ada": "04-23-59-59", "bo": "05-00-00-00", **late}))
    real_room.grade()
    assert "no due date" in real_room.attention("lateness")[None]
    policy = {
        "policy.yaml": DUE,
        "extensions.csv": "student_id,exercise,until\ndi,,2026-03-06\ned,3,1 day\n",
        "overrides.csv": "student_id,exercise,score,reason\nflo,exercise-03,9.5,Was in hospital\n",
    }
    for name, text in policy.items():
        write(real_room.out / name, text)
    assert real_room.grade()["graded"] == 0
    expected = {"ada": 10, "bo": 9, "cy": 8, "di": 10, "ed": 9, "flo": 9.5}
    assert real_room.scores == expected
    assert set(real_room.column("raw_score").values()) == {"10"}
    assert [id for id, late in real_room.column("late").items() if late == "no"] == ["ada", "di"]
    assert real_room.column("submitted")["bo"] == "2026-03-05 00:00:00-05:00"
    assert real_room.column("note")["flo"] == "Override: Was in hospital"
    assert b"hospital" not in real_room.files["reports/flo.html"]
    assert b"9.5 / 10" in real_room.files["reports/flo.html"]
    assert b"late, which cost 2." in real_room.files["reports/cy.html"]
    assert real_room.grade("--regrade")["graded"] == 6
    assert real_room.scores == expected
    assert {name: real_room.files[name].decode() for name in policy} == policy


def test_a_late_mark_without_a_time_is_one_step_and_is_listed(room):
    room.hand_in({"a_1_11_a.py": RIGHT, "b_LATE_2_12_a.py": RIGHT, "c_LATE_3_13_a.py": RIGHT})
    write(room.out / "policy.yaml", DUE)
    write(room.out / "extensions.csv", "student_id,until\n3,2 days\n")
    room.grade()
    assert room.scores == {"1": 10, "2": 9, "3": 10}
    assert room.attention("lateness").keys() == {"2", "3"}


def test_the_policy_as_people_type_it(room):
    room.hand_in(at({"ada": "05-12-00-00", "bo": "06-12-00-00", "cy": "05-05-00-00"}))
    rules = "Due: 4 Mar 2026\ntimezone: america/new york\npenalty_percent: 10\npenalty_per: DAY"
    write(room.out / "policy.yaml", rules)
    write(room.out / "extensions.csv", "student_id,until\nbo,6 Mar 2026\ncy,6 Hours\n")
    room.grade()
    assert room.scores == {"ada": 9, "bo": 10, "cy": 10}


def test_an_earlier_attempt_that_is_better_is_listed_or_counts(room):
    room.hand_in(at({"ada": "04-12-00-00", "bo": "04-12-00-00"}) | at({"bo": "09-12-00-00"}))
    room.hand_in(dict.fromkeys(at({"ada": "06-12-00-00"}), RIGHT + "# Tidied\n"))
    write(room.out / "policy.yaml", DUE)
    room.grade()
    assert room.scores == {"ada": 8, "bo": 10}  # Bo only sent the same work again.
    assert "gets 8. An earlier one would get 10" in room.attention("doubtful").pop("ada")
    write(room.out / "policy.yaml", DUE + "attempts: best")
    room.grade()
    assert (room.scores, room.attention("doubtful")) == ({"ada": 10, "bo": 10}, {})


def test_a_row_may_name_a_student_as_the_gradebook_does(room):
    room.hand_in({"20311-7788 - Ada Okafor - Mar 6, 2026 1158 AM/solution.py": RIGHT})
    write(room.out / "policy.yaml", DUE)
    write(room.out / "extensions.csv", "student_id,until\naokafor,2 days\n")
    assert room.fill("Username,Name,Nim\naokafor,Ada Okafor,\n").endswith(b",10\n")


def test_file_times_are_never_used(room):
    room.hand_in({"ada.py": RIGHT})
    os.utime(room.folder / "class/ada.py", (2e9, 2e9))
    write(room.out / "policy.yaml", DUE)
    assert "no times and no late marks" in room.run().words
    assert (room.scores, room.column("late")) == ({"ada": 10}, {"ada": "unknown"})


@pytest.mark.parametrize(
    "data",
    [
        "\ufeffStudent ID;Exercise;Score;Reason\r\n;;;\r\n4101;3;7,5;Déjà vu\r\n\r\n".encode(),
        "student_id\texercise\tscore\treason\r\n004101\t\t7.50\tDéjà vu\r\n".encode("utf-16"),
        'reason,score,student_id,\rDéjà vu,"7,5", 4101 ,\r'.encode("cp1252"),
    ],
    ids=["semicolons", "utf-16", "cp1252"],
)
def test_overrides_saved_by_a_spreadsheet_read_the_same(room, data):
    room.hand_in({"004101.py": GREEDY})
    write(room.out / "overrides.csv", data)
    room.grade()
    (row,) = room.rows
    assert (row["score"], row["raw_score"], row["note"]) == ("7.5", "2.5", "Override: Déjà vu")


HEADER = "student_id,exercise,score,reason\n"


def test_an_extension_never_lowers_a_mark(room):
    room.hand_in(at({"ada": "04-12-00-00"}))
    write(room.out / "policy.yaml", DUE)
    write(room.out / "extensions.csv", "student_id,until\nada,2025-03-06\n")
    assert "extensions.csv:2: this extension ends before the due date" in room.refusal()


@pytest.mark.parametrize("row", ["adda,3,5,Typo", "ada,2,5,Typo"])
def test_an_override_for_nobody_is_listed(room, row):
    room.hand_in({"ada.py": GREEDY})
    write(room.out / "overrides.csv", HEADER + row)
    room.grade()
    assert "overrides.csv:2 was not applied" in room.attention("unmatched")[None]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("overrides.csv", HEADER + "ada,3,11,Extra", ":2: 11 is more than the 10 points"),
        ("overrides.csv", HEADER + "ada,3,A,Good", ":2: the score must be a number"),
        ("overrides.csv", HEADER + "ada,3,5,", ":2: an override needs a reason"),
        ("overrides.csv", HEADER + "ada,3,7,5,Why", ":2: this row has 5 cells"),
        ("overrides.csv", HEADER + "ada,99,5,Why", ':2: There is no exercise "99"'),
        ("overrides.csv", HEADER + "ada,3,5,A\n\nADA,3,6,B", ":4: ADA already has another row"),
        ("overrides.csv", "ada,3,5,Why", ':1: there is no column "student_id"'),
        ("extensions.csv", "student_id,until\nada,3/6/2026", "Write the year first"),
        ("policy.yaml", "due: 2026-03-04", ":1: a due date needs a zone"),
        ("policy.yaml", "timezone: Berlin", 'Did you mean "Europe/Berlin"'),
        ("policy.yaml", DUE + "penalty: 5", ':4: unknown key "penalty"'),
        ("policy.yaml", "timezone: EST\ndue: 2026-04-10", ':1: the zone "EST" has no summer'),
        ("policy.yaml", merge_bomb(), "aliases expand too far"),
        ("policy.yaml", "format: 2", "Upgrade Plygrade"),
    ],
)
def test_a_fault_in_the_policy_is_named(room, name, text, words):
    room.hand_in({"ada.py": RIGHT})
    write(room.out / name, text)
    assert words in room.refusal()
    assert room.files == {name: text.encode()}


def test_a_late_helper_makes_the_work_late_only_if_it_is_used(room):
    on_time, late = "attempt_2026-03-04-12-00-00", "attempt_2026-03-06-12-00-00"
    needs_it = "import helper\ndef best_move(sticks):\n    return helper.rest(sticks) or 1\n"
    helper = "def rest(sticks):\n    return sticks % 4\n"
    room.hand_in({f"Nim_ada_{on_time}_a.py": needs_it, f"Nim_ada_{late}_helper.py": helper})
    room.hand_in({f"Nim_bo_{on_time}_a.py": RIGHT, f"Nim_bo_{late}_helper.py": helper})
    write(room.out / "policy.yaml", DUE)
    room.grade()
    assert room.scores == {"ada": 8, "bo": 10}


def test_sending_broken_work_again_costs_none_of_the_points_given_by_hand(room):
    room.hand_in(dict.fromkeys(at({"ada": "04-12-00-00"}) | at({"ada": "05-12-00-00"}), "def ("))
    write(room.out / "policy.yaml", DUE)
    write(room.out / "adjustments.csv", "student_id,points,comment\nada,+6,Nearly\n")
    room.grade("-e", 3)
    assert room.scores == {"ada": 6}


def test_a_members_own_extension_comes_before_the_teams(room):
    room.hand_in(at({"owls": "07-12-00-00"}))
    write(room.out / "policy.yaml", DUE)
    write(room.out / "matches.csv", "student_id,gradebook_id\nowls,ada\nowls,bo\n")
    write(room.out / "extensions.csv", "student_id,exercise,until\nowls,3,1 day\nada,,5 days\n")
    assert room.fill("ID,Nim\nada,\nbo,\n") == b"ID,Nim\nada,10\nbo,8\n"


def test_an_override_takes_no_exercise_from_another_students_row(room):
    room.hand_in({"ada/ex03.py": GREEDY, "bo/ex03.py": GREEDY})
    rows = "student_id,exercise,score,reason\nada,3,10,Regrade\n"
    write(room.out / "overrides.csv", rows)
    room.grade("-e", 3, "-e", 4)
    write(room.out / "overrides.csv", rows + "bo,,10,Regrade\n")
    assert "say which exercise" in room.refusal()
