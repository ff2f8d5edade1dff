"""submitted.csv gives times to work whose download has none."""

import pytest
from classes import GREEDY, NEARLY, RIGHT
from support import write

POLICY = "due: 2026-03-13 23:59\ntimezone: UTC\npenalty_percent: 10\n"
HEADER = "student_id,exercise,time\n"


@pytest.fixture
def plain(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": RIGHT, "cy.py": RIGHT})
    write(room.out / "policy.yaml", POLICY)
    return room


def with_times(room, text):
    write(room.out / "submitted.csv", text)
    room.grade()
    return room.scores


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "ada,,2026-03-02 10:00\nbo,3,2026-03-15 09:00\ncy,,\n",
        "Times;\r\nTime;Student ID\r\n02.03.2026 10:00;ADA\r\n;\r\n15.03.2026 09:00:00;bo\r\n",
        HEADER + "ada,,3/2/2026 10:00\nbo,,3/15/2026 9:00 AM\n",
        HEADER + "ada,,02/03/2026 10:00\nbo,,15/03/2026 09:00\n",
        HEADER + "ada,,2026-03-02T11:00:00+01:00\nbo,,15 Mar 2026 9:00\n",
        HEADER + "ada,,2026/03/02 5:00:00 AM EST\nbo,,2026/03/15 10:00:00 AM GMT+1\n",
    ],
    ids=["plain", "German", "American", "British", "other spellings", "a web form"],
)
def test_work_in_plain_folders_can_be_late(plain, text):
    assert with_times(plain, text) == {"ada": 10, "bo": 8, "cy": 10}
    assert plain.column("late") == {"ada": "no", "bo": "yes", "cy": "unknown"}
    assert plain.column("submitted")["ada"] == "2026-03-02 10:00:00+00:00"
    assert plain.attention("lateness").keys() == {"cy"}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("ada,,3/2/2026 10:00", "the day or the month comes first"),
        ("ada,,13/3/2026\nbo,,3/14/2026", "the day or the month comes first"),
        ("ada,,14.03.26 10:00", "a year of two digits"),
        ("ada,,yesterday", "cannot be read as a time"),
        ("bo,,2026-03-01\nbo,,2026-03-02", "Keep only one"),
    ],
)
def test_an_unclear_time_is_refused(plain, rows, words):
    write(plain.out / "submitted.csv", f"{HEADER}{rows}\n")
    assert words in plain.refusal()


def test_a_time_can_be_corrected_and_removed(plain):
    assert with_times(plain, HEADER + "ada,,2026-03-15\n")["ada"] == 8
    assert with_times(plain, HEADER + "ada,,2026-03-14\n")["ada"] == 9
    assert with_times(plain, HEADER)["ada"] == 10


def test_new_work_does_not_take_the_time_of_the_old(plain):
    plain.hand_in({"ada.py": GREEDY})
    with_times(plain, HEADER + "ada,,2026-03-10\n")
    plain.hand_in({"ada.py": RIGHT})
    plain.grade()
    assert "the time of earlier work" in plain.held["ada"]
    assert (with_times(plain, HEADER + "ada,,2026-03-14\n")["ada"], plain.held) == (9, {})


def test_an_earlier_attempt_keeps_its_time(plain):
    write(plain.out / "policy.yaml", POLICY + "attempts: best\n")
    with_times(plain, HEADER + "ada,,2026-03-14\n")
    plain.hand_in({"ada.py": NEARLY})
    assert with_times(plain, HEADER + "ada,,2026-03-15\n")["ada"] == 9


def test_a_time_counts_the_days_of_work_that_canvas_only_calls_late(room):
    room.hand_in({"ada_LATE_11_901_a.py": RIGHT, "bo_12_902_a.py": RIGHT})
    write(room.out / "policy.yaml", POLICY)
    assert with_times(room, HEADER + "11,,2026-03-16 12:00\n") == {"11": 7, "12": 10}


def test_the_downloads_own_time_wins_and_the_row_is_listed(room):
    room.hand_in({"Nim_ada_attempt_2026-03-14-10-00-00_a.py": RIGHT})
    write(room.out / "policy.yaml", POLICY)
    assert with_times(room, HEADER + "ada,,2026-03-01\n") == {"ada": 9}
    assert "was not applied" in room.attention("lateness")["ada"]
