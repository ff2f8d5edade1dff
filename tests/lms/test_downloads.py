"""Tests each form of download, and how each file is assigned to an exercise."""

import os
import stat
import struct
import zipfile
from functools import partial

import pytest
from classes import DOUBLE, GREEDY, NEARLY, RIGHT, reference, starter
from support import ROOT, linux_only, make_course, run, tarred, write, zipped

from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.course.submissions.files import File
from grader.course.submissions.routing import Router
from grader.lms.reading import read_download

METADATA = """
submission_7001:
  :submitters:
  - :name: Ada Okafor
    :sid: '004101'
    :email: ada@example.edu
  - :name: Mei Chen
    :sid:
    :email: mei@example.edu
  :created_at: 2026-03-04 23:58:01.123456000 Z
submission_7002:
  :submitters:
  - {":name": José Núñez, ":sid": 004102, ":email": jose@example.edu}
  :created_at: 2026-03-04 15:05:00 -08:00
"""
ATTEMPT = "Ex_03_{}_attempt_2026-03-0{}-23-58-01"
DOWNLOADS = {
    "plain": (
        {
            "ada/solution.py": RIGHT,
            "josé.py": GREEDY,
            "mei.zip": zipped({"work/nim.py": NEARLY}),
            "README.md": "Notes",
            ".DS_Store": b"\0",
        },
        {"ada": 10, "josé": 2.5, "mei": 8.5},
    ),
    "wrapped": ({"week 3/ada/a.py": RIGHT, "week 3/mei/a.py": GREEDY}, {"ada": 10, "mei": 2.5}),
    "one student": ({"ada/solution.py": RIGHT}, {"ada": 10}),
    "clones": (
        {
            "nim-ada/.git/config": "",
            "nim-ada/exercises/exercise-02/solution.py": starter(2),
            "nim-ada/exercises/exercise-03/solution.py": RIGHT,
            "nim-mei/exercises/exercise-02/solution.py": starter(2),
            "nim-mei/exercises/exercise-03/solution.py": starter(3),
            "nim-mei/solutions/exercise-03/solution.py": RIGHT,
            "nim-mei/solutions/exercise-03/test_nim.py": "",
        },
        {"nim-ada": 10, "nim-mei": 0},
    ),
    "canvas": (
        {
            "okaforada_4101_880012_solution.py": GREEDY,
            "okaforada_4101_880099_solution-0f8fad5b-d9cb-469f-a165-70867728950e.py": RIGHT,
            "núñezlijosé_LATE_4102_1000000_solution-1.py": GREEDY,
            "núñezlijosé_LATE_4102_880044_solution.py": RIGHT,
            "LATE_anon_x7Kq2_880060_solution.py": NEARLY,
            "chenmei_4104_text.html": "<html>Sorry</html>",
            "helped_4105_880070_solution.py": "from my_tools import pick as best_move",
            "helped_4105_880071_my_tools-1.py": RIGHT.replace("best_move", "pick"),
        },
        {"4101": 10, "4102": 2.5, "anon_x7Kq2": 8.5, "4104": 0, "4105": 10},
    ),
    "canvas, in parts": (
        {
            "submissions.zip": zipped({"a_11_801_ex03.py": GREEDY, "b_12_802_a.py": NEARLY}),
            "late/a_LATE_11_809_solution.py": RIGHT,
            "late/notes.txt": "For Monday",
        },
        {"11": 10, "12": 8.5},
    ),
    "by exercise": ({"ex3/ada.py": RIGHT, "ex3/bo.py": GREEDY}, {"ada": 10, "bo": 2.5}),
    "brightspace, French": (
        {
            "1-7 - Jean - 28 févr. 2026 13 h 05/a.py": GREEDY,
            "1-7 - Jean - 4 mars 2026 9 h 05/a.py": "from b import K\n" + RIGHT.replace("4", "K"),
            "1-7 - Jean - 4 mars 2026 9 h 06/b.py": "K = 4",
        },
        {"1": 10},
    ),
    "moodle": (
        {
            "Ada Okafor_5101_assignsubmission_file/solution.py": RIGHT,
            "Ada Okafor_5101_assignsubmission_onlinetext/onlinetext.html": "<html>Hello</html>",
            "José Núñez_5102_assignsubmission_file_/solution.py": GREEDY,
            "Mei Chen_5103_assignsubmission_file_solution.py": NEARLY,
            "Participant_5104_assignsubmission_file/solution.py": RIGHT,
        },
        {"5101": 10, "5102": 2.5, "5103": 8.5, "5104": 10},
    ),
    "blackboard": (
        {
            ATTEMPT.format("aokafor", 3) + "_solution.py": RIGHT,
            ATTEMPT.format("aokafor", 4) + "_nim.py": GREEDY,
            ATTEMPT.format("aokafor", 4) + ".txt": "Name: Ada Okafor (aokafor)\n",
            ATTEMPT.format("aokafor", 5) + ".txt": "Name: Ada Okafor (aokafor)\nComments: hi",
            ATTEMPT.format("m_chen", 3) + "_work.zip": zipped({"solution.py": NEARLY}),
        },
        {"aokafor": 2.5, "m_chen": 8.5},
    ),
    "brightspace": (
        {
            "20311-7788 - Ada Okafor - Mar 4, 2026 1158 PM/solution.py": RIGHT,
            "20311-7788 - Ada Okafor - Mar 4, 2026 1230 AM/solution.py": GREEDY,
            "20312-7788 - José Núñez - Mar 4, 2026 105 PM - solution.py": RIGHT,
            "20312-7788 - José Núñez - Mar 4, 2026 300 PM - solution.py": NEARLY,
            "index.html": "<html></html>",
        },
        {"20311": 10, "20312": 8.5},
    ),
    "gradescope": (
        {
            "assignment_9_export/submission_metadata.yml": METADATA,
            "assignment_9_export/submission_7001/solution.py": RIGHT,
            "assignment_9_export/submission_7002/solution.py": GREEDY,
        },
        {"004101": 10, "mei@example.edu": 10, "004102": 2.5},
    ),
}


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("form", DOWNLOADS)
def test_each_form_is_recognised_and_the_latest_attempt_counts(room, form, as_zip):
    files, scores = DOWNLOADS[form]
    room.hand_in(files, as_zip)
    assert room.grade()["exercises"] == ["exercise-03"]
    assert list(room.scores.items()) == sorted(scores.items())


def test_a_zip_from_gradescope_is_really_graded(real_room):
    """`test_gradebooks.py` has such a test for each LMS that has a gradebook."""
    files, scores = DOWNLOADS["gradescope"]
    real_room.hand_in(files, as_zip=True)
    real_room.grade()
    assert real_room.scores == scores


def test_the_readmes_command_grades_the_sample_class(tmp_path):
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    words = next(line for line in lines if line.startswith("grade batch")).split()[1:]
    result = run(*(tmp_path if word == "marks" else word for word in words))
    assert result.status == 0
    assert "2 no-move-when-lost" in result.words
    header = (tmp_path / "grades.csv").read_text(encoding="utf-8").partition("\n")[0]
    assert header.startswith("student_id,name,exercise,score,max_score,status,mistake,")
    assert b"Sec A,17.00\n" in (tmp_path / "upload/gradebook.csv").read_bytes()


def test_every_exercise_that_was_handed_in_is_graded(room):
    room.hand_in(
        {
            "ada/a.py": reference(2),
            "ada/b.py": reference(4),
            "bo/solution.py": reference(4),
            "cy/solution.py": reference(3),
            "di/ex02.py": "def negamax(:",
            "ed/work.pdf": b"%PDF-1.4",
        }
    )
    room.grade()
    found = room.by_exercise
    assert found["ada"] == {2: 10, 4: 10}
    assert found["bo"] == {2: "missing", 4: 10}
    assert found["cy"][3] == 10
    assert found["di"] == {2: "load_error", 4: "missing"}
    assert set(found["ed"].values()) == {"unreadable"}


def test_a_folder_per_exercise(room):
    room.hand_in({"ex2/ada.py": EITHER, "ex2/bo.py": reference(2), "ex4/bo.py": reference(4)})
    room.grade()
    assert (room.by_exercise["bo"], room.by_exercise["ada"][4]) == ({2: 10, 4: 10}, "missing")


def two_exercises(room, *ids):
    """Make two exercises that ask for `double`, and return a solution to each.

    The first expects its argument times two, and the second times three.
    """
    for factor, id in enumerate(ids, start=2):
        suite = f"from solution import double\ndef test_it(): assert double(5) == {5 * factor}"
        make_course(room.folder, suite, f"def double(n):\n    return {factor} * n\n", id=id)
    return DOUBLE, DOUBLE.replace("2", "3")


@pytest.mark.parametrize(
    "name", ["{}/ann_4101_9000{}_solution.py", "{}/4101/solution.py", "{}/4101.py"]
)
@pytest.mark.parametrize("options", [(), ("-e", "nim", "-e", "misere"), ("-e", "misere")])
def test_any_id_names_its_folder(room, name, options):
    nim, misere = two_exercises(room, "nim", "misere")
    room.hand_in({name.format("nim", 2): nim, name.format("Misere", 1): misere})
    room.grade(*options)
    ids = ["misere"] if len(options) == 2 else ["misere", "nim"]
    assert room.marks == {("4101", id): "10" for id in ids}


def test_work_that_is_filed_under_one_exercise_is_not_graded_as_another(room):
    nim, misere = two_exercises(room, "nim", "misere")
    room.hand_in({"nim/ann.py": nim, "nim/bo.py": nim, "misere/ann.py": misere})
    room.grade("-e", "misere")
    assert room.column("status") == {"ann": "graded", "bo": "missing"}


def test_one_students_further_exercise_gives_nobody_else_a_row(room):
    room.hand_in({"ada/a.py": RIGHT, "ada/b.py": reference(1), "bo.py": RIGHT, "cy.py": RIGHT})
    room.fill("Name,Exercise 3\nada,\nbo,\ncy,\ndi,\n")
    assert room.by_exercise == {
        "ada": {1: 10, 3: 10}, "bo": {3: 10}, "cy": {3: 10}, "di": {3: "missing"}
    }  # fmt: skip
    assert b"exercise-01" not in room.files["reports/bo.html"]


def test_an_untouched_handout_with_both_starters_is_not_started(room):
    for name in ("solution.py", "Main.java"):
        path = f"exercises/exercise-03/{name}"
        room.hand_in({f"ada/{path}": (ROOT / path).read_bytes()})
    room.grade("-e", 3)
    assert room.column("status") == {"ada": "not_started"}


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("team_1_4101_90001_solution.py", "4101"),
        ("team_1_LATE_4101_90001_solution.py", "4101"),
        ("lab_group_12_4101_90001_solution.py", "4101"),
        ("team_101_4101_90001_solution.py", "4101"),
        ("team_1_4101_text.html", "4101"),
        ("okaforada_4101_90001_20260304_nim.py", "4101"),
        ("okaforada_4101_90001_12345_nim.py", "4101"),
    ],
)
def test_canvas_names_with_numbers_of_their_own(room, name, id):
    room.hand_in({name: RIGHT, "chenmei_4103_90007_solution.py": RIGHT})
    download = read_download(room.folder / "class", builtin())
    assert {sender.id for sender in download.deliveries} == {id, "4103"}


RECEIPT = """Name: Ada Okafor (aokafor)\r
Assignment: Nim\r
\r
Comments:\r
Original filename: mine.py\r
Filename: forged.py\r
\r
Files:\r
\tOriginal filename: solution.py\r
\tFilename: {}\r
\r
"""


def test_a_file_that_only_a_blackboard_receipt_names_counts(room):
    older, later = (f"Nim_aokafor_attempt_2026-03-0{day}-10-00-00" for day in (1, 2))
    room.hand_in(
        {
            f"{older}.txt": RECEIPT.format(f"{older}_solution.py").encode(),
            f"{older}_solution.py": GREEDY,
            f"{later}.txt": RECEIPT.format("a1b2c3.py").encode(),
        }
    )
    room.grade("-e", 3)
    assert "not in the download" in room.attention("unreadable")["aokafor"]
    room.start_over()
    room.hand_in({"a1b2c3.py": RIGHT})
    room.grade()
    assert (room.scores, room.column("file")) == ({"aokafor": 10}, {"aokafor": "solution.py"})


@pytest.mark.parametrize("mode", ["w:gz", "w:bz2", "w:xz", "w"])
def test_a_tar_archive_is_read_like_a_zip(room, mode):
    ending = f"tar.{mode[2:]}".rstrip(".")
    own = tarred({"./mine/solution.py": "from a import *", "./mine/a.py": RIGHT}, mode)
    files = {f"class/ada.{ending}": own, "class/bo.py": GREEDY.encode()}
    room.source = write(room.folder / f"class.{ending}", tarred(files, mode)).name
    room.grade()
    assert room.scores == {"ada": 10, "bo": 2.5}


def test_a_wrong_name_or_a_wrong_option_is_pointed_out(room):
    room.hand_in({"ada/ex2.py": reference(4)})
    room.grade()
    assert "looks like exercise-04's" in room.attention("doubtful")["ada"]
    assert "Nobody earned a point" in room.attention("doubtful")[None]


def test_a_helper_function_is_not_another_exercise(room):
    helped = reference(2) + "def best_move(n):\n    return n % 4 if negamax(n) > 0 else 1\n"
    room.hand_in({"ada.py": helped, "bo.py": RIGHT})
    room.grade()
    assert room.by_exercise == {"ada": {3: 10}, "bo": {3: 10}}


def test_an_evaluate_beside_another_answer_is_not_the_exercise_that_asks_for_one(room):
    evaluate = "\ndef evaluate(state):\n    return 0\n"
    files = {"ada.py": RIGHT + evaluate, "bo.py": RIGHT + evaluate + "def ("}
    room.hand_in({**files, "cy.py": RIGHT.replace("best_move", "get_best_move") + evaluate})
    room.grade()
    assert room.by_exercise == {"ada": {3: 10}, "bo": {3: "load_error"}, "cy": {3: 0}}


def test_the_folders_of_a_tournament_and_of_papers_are_no_students(room):
    room.hand_in({"ada.py": RIGHT, "contest/tournament.sqlite": "", "quiz/.paper.json": "{}"})
    room.hand_in({"quiz/key.csv": "student_id\n"})
    room.grade()
    assert room.by_exercise == {"ada": {3: 10}}


EITHER = "def negamax(n, sign=1):\n    return 1 if divmod(n, 4)[1] else -1\n"


def test_a_file_for_either_of_two_exercises_is_never_a_silent_guess(room):
    room.hand_in({"ada.py": EITHER})
    assert "exercise-02 or exercise-04" in room.refusal()
    room.hand_in({"bo.py": reference(2)})
    room.grade()
    assert room.by_exercise["ada"].keys() == {2}
    assert "could also be for exercise-04" in room.attention("doubtful")["ada"]
    room.hand_in({"cy.py": reference(4)})
    room.start_over()
    book = "Name,Exercise 2,Exercise 4\nada,,\nbo,,\n"
    assert room.fill(book) == book.replace("bo,", "bo,10").encode()
    assert room.by_exercise["ada"] == {2: "unreadable", 4: "unreadable"}
    room.grade("-e", 2, "--forget", "exercise-04")
    assert room.by_exercise["ada"][2] > 5


def test_what_a_function_does_with_its_argument_tells_two_exercises_apart(room):
    room.hand_in({"ada.py": "def best_move(x):\n    return x % 4 or 1\n"})
    room.hand_in({"bo.py": "def best_move(x):\n    return x.find('.')\n"})
    room.grade()
    found = room.by_exercise
    assert (found["ada"], found["bo"][3]) == ({3: 10, 7: "missing"}, "missing")


def test_attempts_at_different_exercises_do_not_replace_each_other(room):
    name = "Exercise 0{}_ada_attempt_2026-03-0{}-10-00-00_solution.py"
    room.hand_in({name.format(3, 1): RIGHT, name.format(1, 2): reference(1)})
    room.grade()
    assert room.by_exercise == {"ada": {1: 10, 3: 10}}
    room.start_over()
    room.grade("-e", 3)
    assert room.by_exercise == {"ada": {3: 10}}


def declared_size(data, size):
    """Return a copy of a zip in which the last entry claims to unpack to `size` bytes."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def zip_with_many_entries(count):
    """Return a zip that lists one empty file `count` times. Writing that many files is slow."""
    data = zipped({"a": ""})
    start, end = data.index(b"PK\x01\x02"), data.index(b"PK\x05\x06")
    listing = data[start:end] * count
    sizes = struct.pack("<HHII", 0xFFFF, 0xFFFF, len(listing), start)
    return data[:start] + listing + data[end : end + 8] + sizes + data[end + 20 :]


def test_one_students_excess_costs_only_that_row(room):
    link = zipfile.ZipInfo("solution.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    deep = zipped({"a.py": RIGHT})
    for _ in range(3):
        deep = zipped({"inner.zip": deep})
    files = {
        "ada.py": RIGHT,
        "bomb.zip": declared_size(zipped({"solution.py": RIGHT}), 3 * 2**30),
        "deep.zip": deep,
        "escape.zip": zipped({"../../evil.py": RIGHT}),
        "inside/../../evil.py": RIGHT,
        "link.zip": zipped({link: "../../solutions/exercise-03/solution.py"}),
        "long.py": RIGHT + "#" * 2**20,
        "torn.zip": zipped({"solution.py": RIGHT})[:40],
    }
    room.hand_in(files, as_zip=True)
    room.grade()
    causes = {"bomb": "2 GB", "deep": "3 deep", "escape": "leaves", "inside": "leaves"}
    causes |= {"link": "leaves", "long": "1 MB", "torn": "damaged"}
    assert room.scores == {"ada": 10, **dict.fromkeys(causes, 0)}
    assert all(words in room.attention("unreadable")[id] for id, words in causes.items())
    assert {id for id, why in room.column("held").items() if why} == causes.keys()
    assert not list(room.folder.parent.rglob("evil.py"))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lambda: zipped({"../ada.py": RIGHT}), "leaves the archive"),
        (lambda: zipped({"/ada.py": RIGHT}), "leaves the archive"),
        (lambda: declared_size(zipped({"ada.py": RIGHT}), 3 * 2**30), "2 GB"),
        (lambda: zip_with_many_entries(200_001), "200,000 entries"),
        (lambda: zipped({"ada.py": RIGHT})[:-30], "damaged"),
        (lambda: zipped({}), "no submissions"),
        (lambda: b"<!doctype html>Please log in", "a web page"),
        (lambda: zipped({"ada.py": "print(1)"}), "Name the exercise with -e"),
    ],
)
def test_a_bad_download_is_refused_and_nothing_is_written(room, data, words):
    room.source = write(room.folder / "download.zip", data()).name
    assert words in room.refusal()
    assert not room.out.exists()


@linux_only
def test_no_link_or_import_leads_to_anothers_work(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": "from ada import best_move", "di/notes.md": ""})
    os.symlink("ada.py", room.folder / "class/cy.py")
    os.symlink("../ada.py", room.folder / "class/di/solution.py")
    os.mkfifo(room.folder / "class/ed.py")
    room.grade()
    assert room.scores == {"ada": 10, "bo": 0, "cy": 0, "di": 0, "ed": 0}


@pytest.mark.parametrize("id", builtin().ids)
def test_each_program_of_the_course_is_taken_for_its_own_exercise(id):
    course = builtin()
    router = Router(course, [Exercise.load(ROOT, each) for each in course.ids])
    folder = ROOT / "solutions" / id
    for path in (folder / "solution.py", *folder.glob("right/*.py"), *folder.glob("wrong/*.py")):
        routes = router.routes([File("work.py", 0, partial(path.open, "rb"))], (), "").routes
        exercises = {route.exercises for route in routes if not route.is_helper}
        assert exercises == {frozenset({id})}, path
