"""Points and comments from `adjustments.csv`, for a student, a group of programs or a mistake."""

import io
import json
import re
import zipfile

import openpyxl
import pytest
from classes import DOUBLE, GREEDY, NEARLY, RIGHT, Classroom, right_up_to
from support import notebook, run, write

HEADER = "student_id,exercise,criterion,points,comment\n"
STYLE = "by_hand: [{name: Style, points: 2}]\n"
LATE = "due: 2026-03-04 23:59\ntimezone: Europe/Berlin\npenalty_percent: 10\n"
ALSO_GREEDY = "def best_move(n):\n    if n > 3:\n        return 3\n    return n\n"


def adjust(room, rows, policy=None):
    """Write adjustments.csv, from rows of text or as exact bytes, and policy.yaml if given."""
    write(room.out / "adjustments.csv", rows if isinstance(rows, bytes) else HEADER + rows)
    if policy is not None:
        write(room.out / "policy.yaml", policy)


def report(room, name):
    """Return the text of a student's report, without its HTML tags."""
    page = (room.out / f"reports/{name}.html").read_text(encoding="utf-8")
    return " ".join(re.sub("<[^>]*>", " ", page.partition("<main")[2]).split())


def brightspace(id, day, source):
    """Return the file of a Brightspace download for work handed in on this day of March."""
    return {f"{id}-7 - Student {id} - Mar {day}, 2026 1100 AM/solution.py": source}


def test_the_order_is_checks_then_hand_then_range_then_lateness_and_an_override_is_final(room):
    for id, source in enumerate([NEARLY, RIGHT, GREEDY, RIGHT, RIGHT], start=1):
        room.hand_in(brightspace(id, 5 if id < 5 else 4, source))
    rows = "1,,Style,1.5,\n1,,,-1,\n2,,Style,2,\n2,,,3,\n3,,Style,0,\n3,,,-9,\n"
    adjust(room, rows + "4,,,-5,Still shown\n5,,Style,2,\n5,,,1,\n", STYLE + LATE)
    write(room.out / "overrides.csv", "student_id,score,reason\n4,11,Was ill\n")
    room.grade()
    assert room.scores == {"1": 8.1, "2": 10.8, "3": 0, "4": 11, "5": 12}
    assert set(room.column("max_score").values()) == {"12"}
    assert (room.column("raw_score")["1"], room.column("hand_points")["1"]) == ("8.5", "0.5")
    assert room.held == {}
    assert "Still shown" in report(room, "4") and "Was ill" not in report(room, "4")
    write(room.out / "policy.yaml", STYLE + LATE + "extra_credit: true\n")
    assert room.grade()["graded"] == 0
    assert room.scores == {"1": 8.1, "2": 13.5, "3": 0, "4": 11, "5": 13}


def test_a_late_students_report_gives_the_due_date_the_time_and_the_extension(room):
    room.hand_in(brightspace(1, 7, RIGHT))
    write(room.out / "policy.yaml", LATE)
    write(room.out / "extensions.csv", "student_id,until\n1,2 days\n")
    room.grade()
    for words in ("cost 1.", "due on 2026-03-04 23:59", "on 2026-03-06 23:59", "2026-03-07 11:00"):
        assert words in report(room, "1")


def test_a_cell_waits_for_its_criteria_and_a_change_regrades_nothing(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": GREEDY})
    book = "ID,Mark\nada,\nbo,\ncy,\n"
    adjust(room, "ada,,style,1,Name the 4\n", STYLE + "missing: zero\n")
    assert room.fill(book) == b"ID,Mark\nada,11\nbo,\ncy,0\n"
    assert room.attention("marking") == room.held == {"bo": "No points yet for Style."}
    assert "no mark yet" in report(room, "bo")
    assert "Style: 1 / 2 Name the 4" in report(room, "ada")

    adjust(room, "ada,,style,2,Name the 4\nbo,,Style,0,\n")
    done = run("batch", "--out", "marks", "--format", "json", cwd=room.folder)
    assert (done.status, done.json["graded"]) == (0, 0)
    assert room.files["upload/book.csv"] == b"ID,Mark\nada,12\nbo,2.5\ncy,0\n"
    assert room.changes == [("ada", "exercise-03", "11", "12", "marks by hand")]
    assert room.attention("kept") == {}
    sheet = openpyxl.load_workbook(room.out / "grades.xlsx")["exercise-03"]
    heading, ada = (row[-3:] for row in list(sheet.values)[:2])
    assert (heading, ada) == (("By hand", "Comments", "Style (of 2)"), (2, "Style: Name the 4", 2))
    assert run("total", "marks", cwd=room.folder).out.splitlines()[1] == "ada,ada,12,12,12"


def test_a_criterion_may_be_for_one_exercise(room):
    room.hand_in({"ada/ex03.py": RIGHT, "ada/ex01.py": "def minimax(node, is_max):\n    1 / 0\n"})
    adjust(room, "ada,,Style,1,\n", "by_hand: [{name: Style, points: 2, exercise: 3}]\n")
    room.grade()
    assert [(row["score"], row["max_score"]) for row in room.rows] == [("0", "10"), ("11", "12")]
    adjust(room, "ada,,,1,\n")
    assert "say which exercise this is for" in room.refusal()


def test_points_given_under_another_maximum_are_held(room):
    room.hand_in({"ada.py": RIGHT})
    adjust(room, "ada,,Style,2,\n", STYLE)
    room.grade()
    write(room.out / "policy.yaml", STYLE.replace("2", "5"))
    for _ in range(2):
        room.grade()
        assert 'as "2 of 5"' in room.held["ada"]
    adjust(room, "ada,,Style,2 of 5,\n")
    room.grade()
    assert (room.held, room.scores) == ({}, {"ada": 12})


def test_work_that_comes_after_its_marking_is_listed(room):
    room.hand_in({"ada.py": GREEDY})
    adjust(room, "ada,,,1,A good start\n")
    room.grade()
    room.download("later", {"ada.py": NEARLY})
    room.grade()
    assert (room.scores, list(room.attention("decision"))) == ({"ada": 9.5}, ["ada"])
    adjust(room, "ada,,,0.5,Nearly\n")
    room.grade()
    assert room.attention("decision") == {}


def test_an_item_leaves_the_list_once_it_is_dealt_with(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": "def best_move(:\n"})
    room.grade()
    assert list(room.attention("load_error")) == ["bo"]
    adjust(room, "bo,,seen,,\n")
    room.grade()
    assert (room.attention("load_error"), room.scores["bo"]) == ({}, 0)


def test_a_row_for_a_group_or_a_mistake_reaches_all_in_it_and_a_students_own_row_wins(real_room):
    real_room.hand_in({"a.py": GREEDY, "b.py": ALSO_GREEDY, "c.py": NEARLY, "d.py": RIGHT})
    real_room.grade()
    groups = real_room.column("group")
    assert groups["a"] == groups["b"] != groups["c"] and not groups["d"]
    rows = f"group:{groups['a']},,Style,1,For both\nb,,Style,2,\nd,,Style,0,\n"
    mistake = "Mistake: No-Move-When-Lost,,Style,0.5,\nmistake:no-move-when-lost,,,-1,Move anyway\n"
    adjust(real_room, f"{rows}{mistake}group:gone,,,1,\n", STYLE)
    real_room.grade()
    assert real_room.scores == {"a": 3.5, "b": 4.5, "c": 8, "d": 10}
    assert ["For both" in report(real_room, each) for each in "abcd"] == [True, True, False, False]
    assert "-1 Move anyway" in report(real_room, "c")
    assert 'nobody has the group "gone"' in real_room.attention("unmatched")[None]


def test_groups_need_no_named_mistake_and_last_through_a_new_suite_seed_and_late_work(real_room):
    real_room.own_course()
    other_way = "def double(x):\n    if x > 2:\n        return 0\n    return x + x\n"
    real_room.hand_in({"a.py": right_up_to(2), "b.py": other_way, "c.py": right_up_to(3)})
    real_room.hand_in({"d.py": "def double(n):\n    return 2 * n if n < 3 else 1\n"})
    real_room.grade()
    before = real_room.column("group")
    assert before["a"] == before["b"] and len(set(before.values())) == 3
    suite = real_room.folder / "solutions/task/test_task.py"
    suite.write_text(suite.read_text() + "def test_five(): assert double(5) == 10\n")
    real_room.download("late", {"e.py": right_up_to(2) + "# Late.\n"})
    real_room.grade("--seed", 5)
    assert real_room.column("group") == before | {"e": before["a"]}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Return a graded class of two. Its `clean` is grades.csv for plainly written adjustments."""
    room = Classroom(tmp_path_factory.mktemp("small"), uses_ready_made=True)
    room.hand_in({"ada.py": NEARLY, "bo.py": GREEDY})
    adjust(room, 'ada,3,Style,1.5,"Très bien, mais; «déjà» vu"\nbo,,Style,0,\nbo,,,-0.5,\n', STYLE)
    room.grade()
    room.clean = room.files["grades.csv"]
    return room


SEMICOLONS = (
    "Student_ID;Exercise;Criterion;Points;Comment\r\n;;;;\r\n"
    'ADA;Exercise-03;STYLE;1,5;"Très bien, mais; «déjà» vu"\r\n\r\nbo;;style;0;\r\nbo;;;-0,5;\r\n'
)


@pytest.mark.parametrize(
    "data",
    [
        SEMICOLONS.encode("cp1252"),
        SEMICOLONS.encode("utf-8-sig"),
        f"Week 3;;;;\r\n;;;;\r\n{SEMICOLONS}".encode("cp1252"),
        f"sep=;\r\n{SEMICOLONS}".replace("-0,5", "−0,5").encode(),
        SEMICOLONS.replace(";", "\t").replace("mais\t", "mais;").encode("utf-16"),
        'comment,points,criterion,student id\n"Très bien, mais; «déjà» vu","1,5",Style,ada\n'
        ",0,Style,bo\n,-.5,,bo\n".encode(),
    ],
    ids=["cp1252", "marked", "title", "minus", "tabs", "reordered"],
)
def test_the_list_reads_the_same_as_a_spreadsheet_saves_it(small, data):
    adjust(small, data)
    small.grade()
    assert small.files["grades.csv"] == small.clean
    assert small.scores == {"ada": 10, "bo": 2}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("ada,,,good,", "must be a number"),
        ("ada,,Stile,1,", 'Did you mean "Style"?'),
        ("ada,,Style,3,", "takes 0 to 2 points"),
        ("ada,,Style,-1,", "takes 0 to 2 points"),
        ("ada,,,1,5", "decimal point"),
        ("ada,,,1,Good, but long", "quot"),
        ("ada,,,nan,", "must be a number"),
        ("ada,exercise-99,,1,", "exercise-99"),
        (",,,1,", "no student_id"),
        ("Group: ,,,-3,For the group", 'no id follows "group:"'),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_nothing_changes(small, row, words):
    adjust(small, f"bo,,Style,0,\n{row}\n")
    before = small.files
    message = small.refusal()
    assert "adjustments.csv:3: " in message and words in message
    assert small.files == before


def test_a_comment_stays_text(room, page):
    comment = "=1+1 <img src=x onerror=alert(1)></script>\x1b[2J\nSecond line"
    room.hand_in({"ada.py": GREEDY})
    adjust(room, f'ada,,,,"{comment}"\n')
    room.grade()
    assert room.column("comment")["ada"].startswith("'=1+1 <img")
    assert b"\x1b" not in b"".join(data for name, data in room.files.items() if "s/" in name)
    book = openpyxl.load_workbook(room.out / "grades.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    for path in ("reports/ada.html", "class.html#student=ada&exercise=exercise-03"):
        page.goto(f"{room.out.as_uri()}/{path}")
        assert "<img src=x onerror=alert(1)></script>" in page.locator("main").inner_text()
        assert page.locator("img").count() == 0


def test_reveal_shows_what_hidden_checks_found_once_everyones_time_is_up(room):
    room.own_course("from solution import double\ndef test_it(): assert double(4321) == 8642\n")
    room.hand_in({"ada.py": right_up_to(3), "bo.py": DOUBLE})
    room.grade()
    assert "4321" not in report(room, "ada")
    write(room.out / "policy.yaml", LATE + "reveal: true\n")
    write(room.out / "extensions.csv", "student_id,until\nbo,2099-01-01\n")
    room.grade()
    assert "4321" not in report(room, "ada") and "waits" in room.attention("decision")[None]
    (room.out / "extensions.csv").unlink()
    assert room.grade()["graded"] == 0
    assert re.search(r"double\(4321\).*8642", report(room, "ada"))


def feedback(room, system):
    """Return the files in the zip of reports for an LMS."""
    with zipfile.ZipFile(room.out / f"upload/{system}-feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_a_zip_named_as_its_download_with_reports_of_each_files_kind(room):
    names = ["ada_11_901_solution.py", "bo_LATE_12_902_my_2_work.ipynb", "cy_13_904_link.py"]
    files = dict(zip(names, [GREEDY, notebook(NEARLY), RIGHT], strict=True))
    room.hand_in(files | {"cy_13_903_old.py": GREEDY}, as_zip=True)
    adjust(room, '11,,,1,"Try 5 sticks\nimport os"\n')
    room.grade()
    sent = feedback(room, "canvas")
    assert list(sent) == [*names[:2], "cy_13_904_feedback-link.py"]
    lines = sent[names[0]].decode().splitlines()
    assert {"# Score: 3.5 / 10", "# From your teacher: +1 Try 5 sticks"} <= set(lines)
    assert all(line.startswith("#") for line in lines)
    assert "Score: 8.5 / 10" in json.load(io.BytesIO(sent[names[1]]))["cells"][0]["source"]


def test_moodles_zip_has_the_comments(room):
    room.hand_in({"Ada L_31_assignsubmission_file_/solution.py": GREEDY}, as_zip=True)
    adjust(room, "31,,,,Try 5 sticks\n")
    room.grade()
    assert [b"Try 5 sticks" in each for each in feedback(room, "moodle").values()] == [True]
