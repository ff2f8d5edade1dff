"""A teacher uses a download, a column or a decision by mistake for another assignment."""

import pytest
from classes import GREEDY, NEARLY, RIGHT, reference
from support import run, write

BOOK = "Student,ID,SIS Login ID,A (1),B (2)\nPoints Possible,,,100,100\nAda,1,ada,{}\nBo,2,bo,{}\n"
BLACKBOARD = "{1}_{0}_attempt_2026-03-0{2}-10-00-00_a.py"
SHEET = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
    'Participant 1,Ada O,Submitted,,10,"{} March 2026, 10:00 AM"\n'
)
PENALTY = "due: 2026-03-04 23:59\ntimezone: UTC\npenalty_percent: 10\n"


def week(pattern, text, *rest):
    """Return a download in which Ada and Bo hand in `text`, under paths made from `pattern`."""
    people = [("ada", 1), ("bo", 2)]
    return {pattern.format(name, *rest, id=id): text for name, id in people}


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (week("{0}/a.py", RIGHT), week("{0}/a.py", "print(1)"), "is for something else"),
        (week("{0}/a.py", RIGHT), week("{0}/a.pdf", b"%PDF-1.4"), "is for something else"),
        (
            week("{0}/a.py", RIGHT),
            week("{0}/a.py", NEARLY + reference(1)),
            "goes on to exercise-01",
        ),
        (week(BLACKBOARD, RIGHT, "One", 1), week(BLACKBOARD, NEARLY, "Two", 8), 'to "Two", and'),
        (
            week("7{id}-{1} - {0} - Mar 2, 2026 1000 AM/a.py", RIGHT, 55),
            week("7{id}-{1} - {0} - Mar 9, 2026 1000 AM/a.py", NEARLY, 56),
            'to "56", and',
        ),
        (
            week("{0}_1{id}_assignsubmission_file/a.py", RIGHT),
            week("{0}_2{id}_assignsubmission_file/a.py", NEARLY),
            "under other numbers",
        ),
    ],
)
def test_another_assignments_download_is_refused_and_can_be_taken_and_undone(
    room, first, second, cause
):
    room.download("first", first)
    room.grade()
    files, marks = room.files, room.marks
    room.download("second", second)
    assert (cause in room.refusal(), room.files) == (True, files)
    room.grade("--same-assignment")
    assert room.marks != marks
    room.source = "first"
    room.grade("--forget", "second")
    assert room.marks == marks


def test_new_work_for_a_new_column_is_refused(room):
    room.download("first", week("{0}/a.py", RIGHT))
    room.fill(BOOK.format(",", ","), "--column", "A")
    room.download("second", week("{0}/a.py", NEARLY))
    assert "another column" in room.refusal("--column", "B")
    room.source = "marks"
    assert "is a folder of marks" in room.refusal("--out", "elsewhere")


def test_a_columns_total_loses_no_exercise_by_a_slip(room):
    room.hand_in({"ada/a.py": GREEDY, "ada/b.py": reference(1), "ada/c.py": reference(6)})
    room.hand_in({"bo/a.py": RIGHT})
    book = BOOK.format(",", ",")
    assert b"ada,62.5\n" in room.fill(book, "-e", 3, "-e", 1, "--column", "A")
    assert '"A" has the marks for' in room.refusal("-e", 3, "--column", "B")
    assert b"ada,75\n" in room.fill(book, "-e", 3, "-e", 6, "--column", "A")


def test_an_override_and_work_do_not_move_on_to_the_next_exercise(room):
    room.download("first", week("{0}/a.py", GREEDY))
    write(room.out / "overrides.csv", "student_id,exercise,score,reason\nada,,8,Shown in class\n")
    room.grade()
    room.download("second", {"ada/b.py": reference(1)})
    for options in (("-e", 1, "--forget", "exercise-03"), ()):
        room.grade(*options)
        assert room.marks == {("ada", "exercise-01"): "10"}
        assert "was not applied" in room.attention("unmatched")[None]


@pytest.mark.parametrize(("missing", "cell"), [("leave", b"bo,90\n"), ("zero", b"bo,0\n")])
def test_a_mark_that_is_withdrawn_is_replaced_or_listed(room, missing, cell):
    room.hand_in({"ada.py": RIGHT})
    write(room.out / "policy.yaml", f"missing: {missing}")
    overrides = write(room.out / "overrides.csv", "student_id,score,reason\nbo,9,A slip\n")
    uploaded = room.fill(BOOK.format(",", ","), "--column", "A")
    overrides.unlink()
    assert cell in room.fill(uploaded)
    assert ("Clear it" in room.attention("gradebook")["2"]) == (missing == "leave")


def test_zeros_wait_for_an_extension_whose_student_is_unknown(room):
    room.hand_in({"ada.py": RIGHT})
    write(room.out / "policy.yaml", "missing: zero")
    write(room.out / "extensions.csv", "student_id,until\n22,2999-01-01\n")
    assert b"bo,\n" in room.fill(BOOK.format(",", ","), "--column", "A")


def test_a_time_that_was_given_for_other_files_holds_the_mark(room):
    write(room.out / "policy.yaml", PENALTY)
    for name, text in ("old", GREEDY), ("new", RIGHT):
        room.download(name, {"Ada O_1_assignsubmission_file/a.py": text})
        filled = room.fill(SHEET.format(6))
    assert (b"Submitted,,10" in filled, list(room.held)) == (True, ["1"])
    assert b"Submitted,8,10" in room.fill(SHEET.format(6), "--forget", "old")


def test_a_groups_new_work_may_come_under_another_member(room):
    room.download("first", {"team_1_101_600_a.py": GREEDY})
    write(room.out / "matches.csv", "student_id,gradebook_id\n101,101\n101,102\n")
    book = BOOK.replace(",1,a", ",101,a").replace(",2,b", ",102,b")
    room.fill(book.format(",", ","), "--column", "A")
    room.download("second", {"team_1_102_700_a.py": RIGHT})
    assert room.cells(book.format(",", ",")) == {"A (1)": {"101": "100", "102": "100"}}


def test_a_file_added_by_hand_counts_until_the_student_hands_in_again(room):
    steps = [("ada_101_1_a.py", GREEDY), ("101.py", NEARLY), ("ada_101_2_a.py", RIGHT)]
    for number, (name, text) in enumerate(steps):
        room.download(f"in-{number}", {name: text})
        room.grade()
    assert [row[3] for row in room.changes] == ["8.5", "10"]


def test_a_terms_table_does_not_depend_on_the_order_of_its_folders(room):
    write(room.folder / "book.csv", BOOK.format(",", ","))
    for out, name in ("a", "ada_1_5_a.py"), ("b", "ada.py"), ("c", "ada.py"):
        room.download(f"in-{out}", {name: RIGHT})
        options = ["--gradebook", "book.csv", "--column", "A"] if out == "c" else []
        room.grade("--out", out, *options)
    for order in "abc", "cba":
        assert "ada,Ada,10,10,10,30,30" in run("total", *order, cwd=room.folder).out.splitlines()
