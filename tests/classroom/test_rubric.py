"""The items of rubric.csv, and comments on a line."""

import json
import zipfile

import pytest
from classes import GREEDY, NEARLY, RIGHT, STYLE, add_rows, replace_in
from support import notebook, write

from grader.classroom.decisions.rubric import name_for

ITEMS = ("magic,,Style,-0.5,Name this number", "dense,,Style,-1.75,Too dense", "slow,,,-1,Slow")


@pytest.fixture
def graded(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": GREEDY, "cy.py": f"# Mine\n{GREEDY}"})
    write(room.out / "policy.yaml", STYLE)
    room.grade()
    add_rows(room.out / "rubric.csv", *ITEMS)
    return room


def give(room, *rows):
    add_rows(room.out / "adjustments.csv", *rows)
    room.grade()


@pytest.mark.parametrize(
    ("rows", "points"),
    [
        (["ada,,,,,magic"], "1.5"),
        (["ada,,,,,MAGIC", "ada,,Style,1,"], "0.5"),
        (["ada,,,,,magic", "ada,,,,,dense"], "0"),
        (["ada,,,,,magic,,1", "ada,,,,,magic,,2"], "1.5"),
        (["ada,,,,,slow", "ada,,Style,2,"], "1"),
    ],
    ids=["from the maximum", "from plain points", "not below 0", "only once", "no criterion"],
)
def test_items_are_added_to_their_criterion_or_to_the_score(graded, rows, points):
    give(graded, *rows)
    assert (graded.column("hand_points")["ada"], graded.held.keys()) == (points, {"bo", "cy"})


def test_an_item_never_lifts_a_criterion_above_its_maximum(graded):
    add_rows(graded.out / "rubric.csv", "neat,,Style,+1,Neat")
    give(graded, "bo,,,,,neat")
    assert graded.scores["bo"] == 4.5


def test_changing_an_item_changes_every_mark_and_report_that_has_it(graded):
    give(graded, "ada,,,,,magic", "bo,,,,,magic", "cy,,Style,2,")
    replace_in(graded.out / "rubric.csv", "-0.5,Name this number", "-1,Use a constant")
    graded.grade()
    assert graded.scores == {"ada": 11, "bo": 3.5, "cy": 4.5}
    assert ["-1 Use a constant" in graded.report(id) for id in graded.scores] == [True, True, False]


def test_a_groups_item_counts_once_and_a_change_to_it_reaches_no_later_work(graded):
    give(graded, f"group:{graded.column('group')['bo']},,,,,magic", "bo,,,,,magic")
    graded.hand_in({"di.py": GREEDY})
    graded.grade()
    replace_in(graded.out / "rubric.csv", "-0.5", "-1")
    graded.grade()
    assert graded.column("hand_points") == {"ada": "0", "bo": "1", "cy": "1", "di": "0"}
    assert graded.held.keys() == {"ada", "di"}


@pytest.mark.parametrize(
    ("item", "row", "words"),
    [
        ("", "ada,,,,,magik", 'Did you mean "magic"?'),
        ("", "ada,,,1,Good, but long", "put the whole comment in quotes"),
        ("magic,,Style,-1,Other", "ada,,,,,magic", "`magic,,Style,-1,Other`"),
        ("", "ada,,Style,1,", "`ada,,Style,2` ("),
    ],
)
def test_an_unclear_row_holds_only_its_own_mark(graded, item, row, words):
    add_rows(graded.out / "rubric.csv", item)
    give(graded, "ada,,Style,2,", "bo,,Style,2,", "cy,,,,,dense", row)
    assert graded.held.keys() == {"ada"}
    assert words in graded.held["ada"]


def test_a_rows_own_points_beside_an_item_are_reported(graded):
    give(graded, "ada,,,-2,Mine,magic")
    assert graded.scores["ada"] == 11.5
    assert "its own points and comment are not used" in graded.attention("decision")[None]


@pytest.mark.parametrize(
    ("file", "row", "words"),
    [
        ("rubric.csv", "x,,Stile,-1,", 'Did you mean "Style"?'),
        ("rubric.csv", "x,,,lots,", "must be a number"),
        ("rubric.csv", "x,,Style,1 of 2,", "as in -0.5"),
        ("rubric.csv", ",,,-1,No name", "no item"),
        ("rubric.csv", "x,exercise-99,,-1,", "exercise-99"),
        ("adjustments.csv", "ada,,,,Here,,,0", "from 1 up"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(graded, file, row, words):
    add_rows(graded.out / file, row)
    message = graded.refusal()
    assert f"{file}:{5 if file == 'rubric.csv' else 2}: " in message and words in message


def test_the_files_read_the_same_as_a_spreadsheet_saves_them(graded):
    sheet = "Week 3;;;\r\nComment;Item;Points;Criterion\r\n;;;\r\nDéjà vu;007;−0,50;style\r\n"
    write(graded.out / "rubric.csv", sheet.encode("utf-16"))
    write(graded.out / "adjustments.csv", "Student ID\tItem\tLine\nada\t7\t2.0\n")
    graded.grade()
    assert graded.scores["ada"] == 11.5
    assert graded.column("comment")["ada"] == "Style: Déjà vu (line 2)"


@pytest.mark.parametrize(
    ("comment", "name"),
    [("Name this number, please", "name-this-number-2"), ("May 2", "item-may"), ("=1+1", "item")],
)
def test_a_new_item_gets_a_name_that_is_free_and_that_no_spreadsheet_changes(comment, name):
    assert name_for(comment, {"name-this-number"}) == name


# Comments on a line.


def test_a_comment_stands_under_its_line_in_the_report_and_in_the_feedback_zip(room):
    helper = "def take(sticks):\n    return sticks % 4 or 1\n"
    main = "from helper import take\n\ndef best_move(sticks):\n    return take(sticks)\n"
    room.hand_in(
        {"ada_11_901_main.py": main, "ada_11_902_helper.py": helper, "bo_12_9_a.py": RIGHT}
    )
    room.grade()
    give(room, "11,,,-1,Why <b>4</b>?,,HELPER.py,2", "11,,,,Good name,,,3")
    assert "2 return sticks % 4 or 1 -1 Why <b>4</b>?" in room.report("11")
    assert "3 def best_move(sticks): Good name 4 return take(sticks)" in room.report("11")
    with zipfile.ZipFile(room.out / "upload/canvas-feedback.zip") as archive:
        text = archive.read("ada_11_902_helper.py").decode()
    assert "    return sticks % 4 or 1\n#    >  -1 Why <b>4</b>?\n" in text


def test_a_line_in_a_notebook_counts_through_its_cells(room):
    room.hand_in({"ada.ipynb": notebook("%time 1\nx = 1", RIGHT)})
    room.grade()
    give(room, "ada,,,,Here,,,4")
    assert "ada.ipynb, cell 3 1 def best_move(sticks): 2 return sticks % 4 or 1 Here" in (
        room.report("ada")
    )


@pytest.mark.parametrize("place", [",9", "other.py,1"])
def test_a_comment_on_a_line_that_is_not_there_is_still_shown_and_is_listed(graded, place):
    give(graded, f"ada,,Style,2,Lost,,{place}")
    assert "Lost (" in graded.report("ada")
    assert "which this work does not have" in graded.attention("decision")["ada"]


def test_a_comment_does_not_move_to_the_same_line_of_later_work(graded):
    give(graded, "ada,,Style,2,About the old line,,,2")
    graded.hand_in({"ada.py": f"import math\nimport os\n{RIGHT}"})
    graded.grade()
    assert "About the old line (line 2 of an earlier attempt)" in graded.report("ada")
    assert "import os" not in graded.report("ada")


def test_a_groups_comment_goes_to_each_members_own_suspect_line(real_room):
    room = real_room
    room.wants_lines = True
    room.hand_in({"ada.py": NEARLY, "bo.py": f"# One\n# Two\n{NEARLY}"})
    room.grade()
    give(room, f"group:{room.column('group')['ada']},,,,And when you have lost?,,,Suspect")
    for id, line in (("ada", 2), ("bo", 4)):
        assert f"{line} return sticks % 4 or None And when you have lost?" in room.report(id)
    assert json.dumps(room.summary["attention"]).count("A comment is for") == 0
