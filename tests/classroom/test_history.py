"""What a marks folder remembers: its course, exercises, columns, work and changes."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from classes import DOUBLE, FOUR_CHECKS, GREEDY, NEARLY, RIGHT, Classroom, reference, right_up_to
from support import ROOT, make_course, run, write, zipped

TRIPLE = "from solution import triple\ndef test_it(): assert triple(1) == 3"


@pytest.fixture
def graded(room):
    make_course(room.folder / "course", FOUR_CHECKS, DOUBLE)
    room.hand_in({"ada.py": DOUBLE, "bo.py": right_up_to(2)})
    room.grade("--course", "course")
    return room


def test_a_course_with_a_built_in_id_is_not_mistaken_for_the_built_in_one(room):
    suite = "from solution import best_move\ndef test_it(): assert best_move(6) == 3"
    make_course(room.folder / "course", suite, GREEDY, id="exercise-03")
    room.hand_in({"ada.py": GREEDY})
    room.grade("--course", "course")
    assert (room.grade()["course"], room.scores) == (str(room.folder / "course"), {"ada": 10})
    assert "is another course" in room.refusal("--course", ROOT)
    shutil.rmtree(room.folder / "course")
    assert "no longer at" in room.refusal("--regrade")


@pytest.mark.parametrize("has_moved", [False, True])
def test_another_course_is_refused_even_with_the_same_id(graded, has_moved):
    other = make_course(graded.folder / "other", TRIPLE, "def triple(n): return 3 * n")
    if has_moved:
        shutil.rmtree(graded.folder / "course")
        write(other / "exercises/task/exercise.yaml", "title: Another")
    files = graded.files
    assert "is another course" in graded.refusal("--course", "other")
    assert graded.files == files


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
def test_a_course_that_has_moved_and_been_edited_is_the_same(graded, how):
    how(graded.folder / "course", graded.folder / "new")
    reference = DOUBLE + "# Tidied\n" if how is shutil.move else DOUBLE
    make_course(graded.folder / "new", FOUR_CHECKS.replace("(4) == 8", "(0) == 0"), reference)
    graded.grade("--course", "new")
    assert graded.changes == [("bo", "task", "5", "7.5", "suite or seed changed")]
    assert graded.grade()["course"] == str(graded.folder / "new")


@pytest.mark.parametrize("source", [".", "course"])
def test_the_teachers_own_folders_are_not_taken_for_a_download(graded, source):
    graded.source = source
    assert "holds the course" in graded.refusal()


def test_a_marks_folder_cannot_bring_a_course_that_runs_unasked(graded, tmp_path_factory):
    sent = Classroom(tmp_path_factory.mktemp("elsewhere") / "sent")
    shutil.copytree(graded.folder, sent.folder)
    assert "have not used it before" in sent.refusal()


def test_an_exercise_is_added_or_dropped_only_on_purpose(room):
    room.hand_in({"ada/a.py": RIGHT, "bo/a.py": GREEDY})
    room.grade()
    room.hand_in({"ada/b.py": reference(1), "bo/b.py": reference(1)})
    assert room.grade()["exercises"] == ["exercise-03"]
    assert "2 students also handed in exercise-01" in room.attention("files")[None]
    assert "name both with -e" in room.refusal("-e", 1)
    room.grade("-e", 3, "-e", 1)
    assert room.grade("-e", 1)["exercises"] == ["exercise-03", "exercise-01"]
    assert room.grade("--forget", "exercise-03")["exercises"] == ["exercise-01"]
    assert room.changes[-1] == (
        "bo",
        "exercise-03",
        "2.5",
        "",
        "forgotten, or now under another id",
    )
    room.grade("--forget", "nobody")
    assert "was not forgotten" in room.attention("kept")[None]


@pytest.mark.parametrize(
    ("first", "cells"),
    [
        (("-e", 1, "-e", 3, "--column", "A"), ["92.5"]),
        (("-e", 1, "--column", "B", "-e", 3, "--column", "A"), ["85", "100"]),
    ],
)
def test_part_of_the_options_means_what_all_of_them_meant(room, first, cells):
    room.hand_in({"ada/a.py": NEARLY, "ada/b.py": reference(1)})
    book = "Student,ID,A (1),B (2)\nPoints Possible,,100,100\nAda,ada,{}\n"
    for options in (first, ("-e", 1, "--column", "A"), ("-e", 1, "-e", 3, "--column", "A"), ()):
        assert [each["ada"] for each in room.cells(book.format(","), *options).values()] == cells
    renamed = book.replace("A (1)", "Week 1 (1)")
    assert [each["ada"] for each in room.cells(renamed.format(",")).values()] == cells
    write(room.folder / "other.csv", book.replace("A (1)", "C (3)").format(","))
    assert 'lacks the column "Week 1"' in room.refusal("--gradebook", "other.csv")


def test_a_gradebook_that_is_gone_is_filled_from_its_copy(room):
    room.hand_in({"ada.py": GREEDY})
    room.fill("Name,Nim\nada,\n")
    (room.folder / "book.csv").unlink()
    room.hand_in({"ada.py": RIGHT})
    room.grade()
    assert room.files["upload/book.csv"] == b"Name,Nim\nada,10\n"
    assert any("is gone" in each["message"] for each in room.summary["attention"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ada.py", "ada.py"),
        ("ada_1_101_a.py", "ada_1_102_a.py"),
        ("Ada O_1_assignsubmission_file/a.py", "Ada O_1_assignsubmission_file/a.py"),
        ("N_ada_attempt_2026-03-01-10-00-00_a.py", "N_ada_attempt_2026-03-02-10-00-00_a.py"),
    ],
)
def test_an_old_download_does_not_undo_a_later_one(room, first, second):
    room.download("first", {first: GREEDY})
    room.grade()
    room.download("second", {second: RIGHT})
    room.grade()
    shutil.rmtree(room.folder / "second")
    room.source = "first"
    room.grade("--regrade")
    assert (list(room.scores.values()), len(room.changes)) == ([10], 1)
    assert "The work from second counts" in room.attention("kept").popitem()[1]


def test_a_file_that_is_put_back_counts_again(room):
    for text in (GREEDY, RIGHT, GREEDY):
        room.hand_in({"ada.py": text})
        room.grade()
    assert [row[2:4] for row in room.changes] == [("2.5", "10"), ("10", "2.5")]


def test_absent_work_is_graded_again_with_all_its_files(graded):
    graded.uses_ready_made = False
    code = "from helper import FACTOR\ndef double(n): return FACTOR * n"
    files = {"solution.py": code, "helper.py": "FACTOR = int(open('f.txt').read())", "f.txt": "2"}
    graded.download("late", {"cy.zip": zipped(files), "di.rar": b"Rar!\x1a\x07"})
    graded.grade()
    shutil.rmtree(graded.folder / "late")
    graded.source = "class"
    assert graded.grade("--regrade")["graded"] == 3
    assert (graded.scores["cy"], list(graded.held)) == (10, ["di"])


def test_work_for_one_exercise_keeps_that_for_another(room):
    room.download("first", {"ada/a.py": NEARLY, "ada/b.py": reference(1)})
    room.grade()
    room.download("late", {"ada/a.py": RIGHT})
    room.grade()
    assert room.by_exercise == {"ada": {1: 10, 3: 10}}


def test_work_that_is_too_large_to_keep_still_keeps_its_mark(graded):
    files = {"solution.py": right_up_to(3), "film.mp4": bytes(65 * 2**20)}
    write(graded.folder / "class/cy.zip", zipped(files, stored=True))
    graded.grade()
    assert (graded.out / "results.sqlite").stat().st_size < 2**20
    (graded.folder / "class/cy.zip").unlink()
    graded.grade()
    assert (graded.scores["cy"], graded.held) == (7.5, {})


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE results SET record = substr(record, 1, 20) WHERE rowid = 1",
        "UPDATE results SET record = CAST(x'ff00' AS TEXT)",
        "UPDATE code SET files = '{'",
        "UPDATE files SET data = x'00'",
        "UPDATE history SET record = substr(record, 1, 20) WHERE kind IN ('marks', 'attempts')",
    ],
)
def test_a_damaged_record_costs_no_mark(graded, damage):
    with closing(sqlite3.connect(graded.out / "results.sqlite")) as database, database:
        database.execute(damage)
    (graded.folder / "class/bo.py").unlink()
    graded.grade()
    assert (graded.scores, graded.changes, graded.held) == ({"ada": 10, "bo": 5}, [], {})


def test_the_marks_and_changes_outlive_a_lost_store(graded):
    graded.hand_in({"bo.py": right_up_to(3)})
    graded.grade()
    changes = graded.files["changes.csv"]
    (graded.out / "results.sqlite").unlink()
    (graded.folder / "class/bo.py").unlink()
    graded.grade("--course", "course")
    assert (graded.scores, graded.files["changes.csv"]) == ({"ada": 10, "bo": 7.5}, changes)


def test_the_command_and_the_page_say_what_the_last_run_changed(graded, page):
    graded.hand_in({"bo.py": DOUBLE})
    assert "Marks changed (1) bo: 5 to 10 (other work)" in graded.run().words
    page.goto((graded.out / "class.html").as_uri())
    assert page.inner_text("#changes tbody").split() == ["bo", "task", "5", "10", "other", "work"]
    assert "Marks changed" not in graded.run().words
    page.reload()
    assert page.inner_text("#changes") == "The last run changed no mark."
    words = page.inner_text("p code").replace("FILE", "class/bo.py").replace('"', "").split()
    assert f"--seed {graded.seed}" in " ".join(words)
    assert run(*words[1:], cwd=graded.folder).status == 0


def test_a_terms_table_knows_a_student_under_each_of_moodles_numbers(room):
    sheet = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
    sheet += "Participant {0}1,Sam Lee,a@x.edu,-,,10\nParticipant {0}2,Sam Lee,b@x.edu,-,{1},10\n"
    for week, (first, cell) in enumerate([(RIGHT, ""), (GREEDY, "EX")], start=1):
        room.download(f"in-{week}", {f"Sam Lee_{week}1_assignsubmission_file/a.py": first})
        room.download(f"in-{week}", {f"Sam Lee_{week}2_assignsubmission_file/a.py": NEARLY})
        write(room.folder / "book.csv", sheet.format(week, cell))
        room.grade("--gradebook", "book.csv", "--out", f"week-{week}/marks")
    assert run("total", "week-1/marks", "week-2/marks", cwd=room.folder).out.splitlines() == [
        "student_id,name,week-1/marks,week-2/marks,total,max_total",
        "11,Sam Lee,10,2.5,12.5,20",
        "12,Sam Lee,8.5,,8.5,10",
    ]


def test_a_terms_table_is_text_and_says_what_is_wrong(graded):
    graded.hand_in({"=cmd.py": DOUBLE})
    graded.grade()
    write(graded.out / "overrides.csv", "student_id,score,reason\nbo,9,Later\n")
    result = run("total", "marks", cwd=graded.folder)
    assert ("\n'=cmd,'=cmd,10,10,10\n" in result.out, "were edited after" in result.err) == (
        True,
        True,
    )
    for folders, words in (["class"], "holds no marks"), (["marks", "./marks"], "named twice"):
        refused = run("total", *folders, cwd=graded.folder)
        assert (refused.status, words in refused.err) == (2, True)


@pytest.mark.parametrize("name", ["bo", "late"])
def test_forgetting_leaves_no_trace_of_the_work(room, name):
    room.hand_in({"ada.py": RIGHT})
    room.grade()
    room.wants_lines = name == "bo"
    for seed, source in enumerate(["return 1 / 0", "return min(3, BO_WROTE_THIS)"]):
        room.download("late", {"bo.py": f"def best_move(BO_WROTE_THIS):\n    {source}\n"})
        room.grade("--seed", seed)
    room.source = "class"
    assert room.grade("--forget", name)["graded"] == 0
    left = [path for path in room.out.rglob("*") if path.is_file()]
    assert [path.name for path in left if b"BO_WROTE_THIS" in path.read_bytes()] == []


def test_an_upload_that_a_run_did_not_write_is_moved_away_or_named(room):
    room.hand_in({"ada.py": GREEDY})
    old = room.fill("ID,Nim\nada,\n")
    (room.out / "results.sqlite").unlink()
    room.hand_in({"ada.py": RIGHT})
    assert "book.csv was from an earlier run" in str(room.grade()["attention"])
    assert (room.files["kept/book-1.csv"], "upload/book.csv" in room.files) == (old, False)
    write(room.out / "upload/mine.csv", old)
    assert "mine.csv is not from this run" in str(room.grade()["attention"])
    assert room.files["upload/mine.csv"] == old


def test_a_total_that_lacks_a_part_is_listed(room):
    room.hand_in({"ada/a.py": RIGHT, "ada/b.py": reference(1), "bo.py": RIGHT, "cy.py": RIGHT})
    assert room.fill("ID,Ex 1 and Ex 3\nada,\nbo,\ncy,\n").endswith(b"ada,20\nbo,\ncy,\n")
    assert "includes exercise-01" in room.attention("gradebook")["bo"]


def test_after_the_store_is_lost_an_old_download_lowers_no_mark(room):
    for name, source in ("old", GREEDY), ("new", RIGHT):
        room.download(name, {"ada.py": source})
        room.grade()
    (room.out / "results.sqlite").unlink()
    room.source = "old"
    for _ in range(2):
        assert room.fill("ID,Nim\nada,\n") == b"ID,Nim\nada,\n"
        assert (room.scores, "may be older" in room.held["ada"]) == ({"ada": 10}, True)
    room.source = "new"
    assert room.fill("ID,Nim\nada,\n") == b"ID,Nim\nada,10\n"


@pytest.mark.parametrize(("rule", "later"), [("attempts: best", GREEDY), ("", RIGHT)])
def test_the_best_attempt_and_the_first_time_outlive_the_store(room, rule, later):
    write(room.out / "policy.yaml", f"due: 2026-03-04\ntimezone: UTC\npenalty_percent: 10\n{rule}")
    room.download("first", {"Nim_ada_attempt_2026-03-04-10-00-00_a.py": RIGHT})
    room.grade()
    (room.out / "results.sqlite").unlink()
    room.download("later", {"Nim_ada_attempt_2026-03-06-10-00-00_a.py": later})
    for _ in range(2):
        assert (room.grade()["changes"], room.scores) == ([], {"ada": 10})


def test_a_terms_table_has_two_decimals(graded):
    write(graded.out / "overrides.csv", "student_id,score,reason\nbo,7.9885,Thirds\n")
    graded.grade()
    assert "\nbo,bo,7.99,7.99,10\n" in graded.command("total", "marks")
