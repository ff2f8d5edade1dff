"""Tests the special rules of each LMS, and of a teacher's own class list."""

import re
import zipfile

import pytest
from classes import GREEDY, RIGHT
from support import ROOT, write

PENALTY = "due: 2026-03-04 23:59\ntimezone: UTC\npenalty_percent: 10\nmissing: zero\n"


def test_only_its_own_module_names_an_lms():
    """Gradescope is left out, since authors also export to it."""
    paths = [
        p for p in (ROOT / "grader").rglob("*") if p.suffix in (".py", ".yaml", ".js", ".html")
    ]
    naming = {
        (name.lower(), path.relative_to(ROOT / "grader").as_posix())
        for path in paths
        for name in re.findall("Canvas|Moodle|Blackboard|Brightspace", path.read_text("utf-8"))
    }
    allowed = ("lms/systems.py", "lms/{}.py")
    assert {each for each in naming if each[1] not in (a.format(each[0]) for a in allowed)} == set()
    assert len(naming) == 8


def worksheet(headings, day, extension, yes):
    """Return a Moodle grading worksheet in the language of the arguments.

    Ada is late, Bo has an extension, Cy has a later due date, and Di has an extension and no work.
    """

    def row(number, name, status, due, time):
        return f'Osa {number},{name},"{status}",,"{day.format(due)}",,,10,{yes},"{time}",-\n'

    late, extended = day.format(6), f"Ok -  – {extension}"
    return (
        f"{headings}\n"
        + row(1, "Ada Ash", "Ok - 2 days 3 hours late", 4, late)
        + row(2, "Bo Birch", f"{extended} {day.format(9)} -  - ", 4, late)
        + row(3, "Cy Cedar", "Ok", 9, late)
        + row(4, "Di Damson", f"{extended} {day.format(9).replace('2026', '2999')}", 4, "-")
    )


ENGLISH = (
    "Identifier,Full name,Status,Allow submissions from,Due date,Cut-off date,Grade,Maximum grade,"
    "Grade can be changed,Last modified (submission),Last modified (grade)"
)
UNKNOWN = ",".join("ABCDEFGHIJK")


@pytest.mark.parametrize(
    ("headings", "day", "extension", "yes", "cells"),
    [
        (ENGLISH, "Monday, {} March 2026, 9:00 PM", "Extension granted until:", "Yes", "8,10,10,"),
        (UNKNOWN, "Montag, {}. März 2026, 21:00", "Verlängertes Abgabeende bis:", "Ja", "8,10,10,"),
        (UNKNOWN, "segunda, {} de março de 2026, 21:00", "Prazo prolongado até", "Sim", "8,10,10,"),
        (UNKNOWN, "maanantai, {}. marraskuuta 2026, 21.00", "Lisäaikaa:", "Kyllä", ",,,"),
        (UNKNOWN, "2026年 03月 {}日(月曜日) 21:00", "延長期限:", "はい", ",,,"),
    ],
    ids=["en", "de", "pt", "fi", "ja"],
)
def test_moodles_own_dates_count_or_hold_the_mark(room, headings, day, extension, yes, cells):
    names = ("Ada Ash_1", "Bo Birch_2", "Cy Cedar_3")
    room.hand_in({f"{name}_assignsubmission_file/a.py": RIGHT for name in names})
    write(room.out / "policy.yaml", PENALTY)
    filled = room.fill(worksheet(headings, day, extension, yes)).decode()
    assert ",".join(re.findall(rf",(\d*),10,{yes}", filled)) == cells
    assert len(room.held) == cells.split(",").count("")
    needs_the_box = any("modified more recently" in each for each in room.summary["advice"])
    assert needs_the_box == (headings == UNKNOWN)


@pytest.mark.parametrize("word", ["poging", "Tentative", "尝试", "lần thử"])
@pytest.mark.parametrize("has_receipts", [True, False])
def test_blackboards_word_for_an_attempt_may_be_any(room, word, has_receipts):
    for username, source in ("aash", RIGHT), ("m_chen", GREEDY):
        start = f"Opdracht 3_{username}_{word}_2026-03-04-21-10-05"
        room.hand_in({f"{start}_nim.py": source})
        if has_receipts:
            room.hand_in({f"{start}.txt": f"Naam: X Y ({username})\n"})
    room.grade()
    assert room.scores == {"aash": 10, "m_chen": 2.5}


def test_a_name_before_a_time_is_no_word_for_an_attempt(room):
    room.hand_in({f"hw_ann_{last}_2026-03-04-21-10-05_nim.py": RIGHT for last in ("ash", "elm")})
    assert room.grade()["students"] == 2


def test_anonymous_work_from_canvas_keeps_its_marking_once_the_names_are_shown(room):
    book = "Student,ID,Section,Nim (1)\nPoints Possible,,,12\nAda Ash,4101,A,{}\n"
    room.download("hidden", {"anon_aB3xQ_880001_a.py": GREEDY})
    write(room.out / "policy.yaml", "by_hand: [{name: Style, points: 2}]")
    write(
        room.out / "adjustments.csv", "student_id,criterion,points,comment\nanon_aB3xQ,Style,1,\n"
    )
    room.fill(book.format("N/A"))
    assert "matches.csv" not in room.attention("unmatched")["anon_aB3xQ"]
    assert "turn anonymous grading off" in room.summary["advice"][0]
    room.download("shown", {"ashada_4101_880001_a.py": GREEDY})
    assert room.cells(book.format("")) == {"Nim (1)": {"4101": "3.5"}}
    assert (room.scores, room.summary["attention"]) == ({"4101": 3.5}, [])


def test_a_penalty_for_canvas_marks_comes_with_a_warning(room):
    room.hand_in({"ada_1_101_a.py": RIGHT})
    assert "charged twice" not in room.run().words
    assert "charged twice" in " ".join(room.files["policy.yaml"].decode().replace("#", "").split())
    write(room.out / "policy.yaml", PENALTY)
    assert "charged twice" in room.run().words


ROSTER = (
    "username,email,section,github_id,role,{0}\nada,a@x.edu,,1,student,{1}\nbo,b@x.edu,,2,ta,{2}\n"
)


@pytest.mark.parametrize(("options", "title"), [((), "exercise-03"), (("--column", "Nim"), "Nim")])
def test_a_roster_with_other_columns_gets_a_new_one(room, options, title):
    room.hand_in({"cs1-nim-ada/a.py": RIGHT, "cs1-nim-bo/a.py": GREEDY})
    roster = ROSTER.format("house", "red", "blue")
    expected = ROSTER.format(f"house,{title}", "red,10", "blue,2.5")
    assert room.fill(roster, *options).decode() == room.fill(roster).decode() == expected


CLEAN = {
    "list": "ID,Name,Nim\n4101,Ada Ash,{}\n",
    "canvas": "Student,ID,Section,Nim (1)\nPoints Possible,,,10\nAda Ash,4101,A,{}\n",
    "moodle": "Tunnus,Nimi,Tila,Arvosana,Suurin\nOsallistuja 7,Ada Ash,-,{},10\n",
    "blackboard": '"Last Name"\t"First Name"\t"Username"\t"Nim |1"\n"Ash"\t"Ada"\t"4101"\t{}\n',
}


@pytest.mark.parametrize("book", CLEAN.values(), ids=CLEAN)
@pytest.mark.parametrize("title", ["Marks\n", '"CS 1; spring, 2026",,\n,,\nWeek 3\n'])
def test_a_title_above_a_gradebook_changes_nothing(room, book, title):
    room.hand_in({"Ada Ash.py": RIGHT})
    assert room.fill(title + book.format("")).decode() == book.format("10")


def test_ids_that_a_spreadsheet_has_made_decimal_are_whole_again(room):
    room.hand_in({"ashada_4101_801_a.py": RIGHT})
    book = CLEAN["canvas"].format("") + "Bo Birch,4102,A,\n"
    filled = room.fill(re.sub(r"(410\d)", r"\1.0", book))
    assert (filled.decode(), list(room.scores)) == (
        book.replace("A,\n", "A,10\n", 1),
        ["4101", "4102"],
    )


def test_a_second_drop_box_in_moodle_mixes_up_nobody(room):
    book = "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 11,Ada Ash,-,,10\n"
    room.download("first", {"Ada Ash_11_assignsubmission_file/a.py": GREEDY})
    room.fill(book)
    room.download("other", {"Cy Cedar_11_assignsubmission_file/a.py": RIGHT})
    assert "which was Ada Ash's" in room.refusal()
    room.download("late", {"Ada Ash_31_assignsubmission_file/a.py": RIGHT})
    write(room.out / "matches.csv", "student_id,gradebook_id\n31,11\n")
    assert (b"-,10,10" in room.fill(book), room.scores) == (True, {"31": 10})
    with zipfile.ZipFile(room.out / "upload/moodle-feedback.zip") as archive:
        assert b"10 / 10" in archive.read("Ada Ash_11_assignsubmission_file/feedback.html")


def test_usernames_that_differ_only_in_zeros_are_told_apart(room):
    room.hand_in({"hw-007/a.py": RIGHT, "hw-7/a.py": GREEDY})
    assert room.fill("username,Nim\n007,\n7,\n") == b"username,Nim\n007,10\n7,2.5\n"
