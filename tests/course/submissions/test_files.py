"""The files that students hand in: encodings, names, notebooks, archives and wrong formats."""

import stat
import zipfile

import pytest
from support import BEST_MOVE, ROOT, notebook, run, write, zipped

WRONG = "def best_move(sticks):\n    return 9\n"
ACCENTED = f"# José’s answer\n{BEST_MOVE}assert len('é') == 1\n"


@pytest.fixture(params=["folder", "zip"])
def hand_in(request, tmp_path, grade_path):
    """Return a function that grades some files, handed in as a folder or as a zip."""

    def hand_in(files, exercise=3):
        if request.param == "zip":
            return grade_path(write(tmp_path / "work.zip", zipped(files)), exercise)
        for name, content in files.items():
            write(tmp_path / "work" / name, content)
        return grade_path(tmp_path / "work", exercise)

    return hand_in


@pytest.mark.parametrize(
    "data",
    [
        ACCENTED.encode("utf-8-sig"),
        ACCENTED.encode("utf-16"),
        ACCENTED.encode("utf-16-be"),
        ACCENTED.encode("utf-32"),
        ACCENTED.replace("\n", "\r\n").encode(),
        ACCENTED.replace("\n", "\r").encode(),
        ("# -*- coding: mac-roman -*-\n" + ACCENTED).encode("mac-roman"),
        ("# coding: no-such\n" + ACCENTED).encode(),
        ("# coding: utf-16\n" + ACCENTED).encode(),
        ("# coding: utf-8\n" + ACCENTED).encode("utf-16"),
    ],
    ids=range(10),
)
def test_encodings_and_line_endings_change_nothing(grade_source, data):
    result = grade_source(data)
    assert (result.score, result.json["warnings"]) == (10, [])


def test_cp1252_is_read_with_a_warning(grade_source):
    result = grade_source(ACCENTED.encode("cp1252"))
    (warning,) = result.json["warnings"]
    assert result.score == 10
    assert "Windows-1252" in warning


@pytest.mark.parametrize(
    "name", ["Solution (1).py", "solution-1.py", "solution.py.txt", "ex03.PY", "a/b/José.py"]
)
def test_the_file_is_found_by_what_it_defines(hand_in, name):
    clutter = {
        "__MACOSX/._solution.py": b"\0\5\x16\7",
        ".git/solution.py": WRONG,
        "venv/lib/solution.py": WRONG,
        "myenv/pyvenv.cfg": "",
        "myenv/solution.py": WRONG,
        ".ipynb_checkpoints/solution-checkpoint.py": WRONG,
        "test_mine.py": "from solution import best_move\nassert best_move(6) == 2\n",
        "notes.pdf": b"%PDF-1.4",
    }
    result = hand_in({**clutter, name: BEST_MOVE})
    assert (result.score, result.json["warnings"]) == (10, [])
    assert result.json["file"].endswith(name)


def test_a_notebook_is_graded_without_its_magics(grade_source):
    cells = [
        "%matplotlib inline\n!pip install x\nfiles = !ls\nlen?",
        "%%bash\necho (",
        "%%time\ndef best_move(sticks):\n    %time 1\n    return (sticks\n        % 4) or 1",
        "this is ( not Python",
        "input()",
    ]
    result = grade_source(notebook(*cells), name="Untitled.ipynb")
    assert result.score == 10
    assert "cell 5, line 1: a syntax error" in result.json["warnings"][0]
    assert "cell 6, line 1: skipped" in result.json["warnings"][1]


def test_a_syntax_error_in_a_notebook_names_the_cell(grade_source):
    result = grade_source(
        notebook("x = 1", "\ndef best_move(sticks)\n    return 1"), name="a.ipynb"
    )
    assert result.json["status"] == "load_error"
    assert "cell 3, line 2" in result.json["message"]


HELPED = {
    "solution.py": "from tools.nim import pick as best_move\n",
    "tools/__init__.py": "",
    "tools/nim.py": "from .rules import K\nimport queue\ndef pick(n): return queue.mod(n, K)",
    "tools/rules.py": "input()\nK = 4".encode("utf-16"),
    "queue.py": "def mod(n, period):\n    return n % period or 1\n",
}


def test_helper_modules_are_importable(hand_in, way):
    result = hand_in(HELPED)
    (warning,) = result.json["warnings"]
    assert result.score == 10
    assert "rules.py, line 1" in warning


def test_helpers_beside_a_lone_file_are_importable(tmp_path):
    for name, content in HELPED.items():
        write(tmp_path / name, content)
    assert run(3, tmp_path / "solution.py").status == 0


def test_data_comes_with_a_folder_but_not_with_a_lone_file(hand_in, grade_path, tmp_path):
    files = {
        "solution.py": "def best_move(n):\n    return n % int(open('n.txt').read()) or 1\n",
        "n.txt": "4",
    }
    assert hand_in(files).score == 10
    for name, content in files.items():
        write(tmp_path / "downloads" / name, content)
    assert grade_path(tmp_path / "downloads/solution.py").score == 0


def test_of_two_candidates_the_expected_name_wins_with_a_warning(hand_in):
    result = hand_in({"solution.py": BEST_MOVE, "old.py": WRONG})
    assert result.score == 10
    assert "old.py" in result.json["warnings"][0]


def test_two_candidates_without_the_expected_name_are_both_named(hand_in):
    result = hand_in({"a.py": BEST_MOVE, "b.py": WRONG})
    assert (result.json["status"], result.score) == ("unreadable", 0)
    assert "a.py" in result.json["message"]
    assert "b.py" in result.json["message"]


def test_copies_are_one_candidate(hand_in):
    assert hand_in({"a.py": BEST_MOVE, "b.py": "# a copy\n" + BEST_MOVE}).score == 10


def test_work_beside_an_untouched_starter_is_graded(hand_in):
    starter = (ROOT / "exercises/exercise-03/solution.py").read_text()
    assert hand_in({"solution.py": starter, "solution (1).py": BEST_MOVE}).score == 10


def test_a_whole_clone_is_graded_on_the_students_own_file(hand_in):
    files = {
        str(path.relative_to(ROOT)): path.read_bytes()
        for folder in ("exercises", "solutions")
        for path in (ROOT / folder).rglob("*.py")
    }
    files["exercises/exercise-04/solution.py"] = files["solutions/exercise-04/solution.py"]
    assert hand_in(files, 4).score == 10
    assert hand_in(files, 2).json["status"] == "not_started"


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("solution.py", b"%PDF-1.7\n", "a PDF"),
        ("solution.docx", zipped({"word/document.xml": "<w/>"}), "Word"),
        ("solution.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "Word"),
        ("solution.py", b"{\\rtf1\\ansi def best_move", "RTF"),
        ("screen.png", b"\x89PNG\r\n\x1a\n", "a picture"),
        ("screen.jpg", b"\xff\xd8\xff\xe0", "a picture"),
        ("solution.py", b"", "empty"),
        ("solution.py", b"\xef\xbb\xbf\r\n", "empty"),
        ("solution.py", bytes(range(256)), "binary"),
        ("solution.py", BEST_MOVE.encode() + b"#" * 2**20, "over 1 MB"),
        ("a.ipynb", b'{"cells": [' + b" " * 20 * 2**20 + b"]}", "over 20 MB"),
        ("a.ipynb", b'{"cells": [{', "damaged"),
        ("a.zip", zipped({"solution.py": BEST_MOVE})[:-30], "damaged"),
    ],
    ids=range(13),
)
def test_the_wrong_kind_of_file_is_named(grade_source, grade_path, tmp_path, name, data, words):
    for result in (grade_source(data, name=name), grade_path(tmp_path / "work")):
        assert (result.status, result.json["status"], result.score) == (1, "unreadable", 0)
        assert words in result.json["message"]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("work.zip", zipped({"src/nim.py": BEST_MOVE}), (0, "graded", 10)),
        ("solution.py", b"%PDF-1.7\n", (1, "unreadable", 0)),
        ("solution.py", b"def best_move(sticks)\n", (1, "load_error", 0)),
        ("solution.py", b"def best_move(sticks): pass\n", (1, "not_started", 0)),
    ],
    ids=["zip", "wrong format", "syntax error", "stub"],
)
def test_the_command_has_the_right_exit_status(grade, name, data, expected):
    result = grade(3, data, name=name)
    assert (result.status, result.json["status"], result.score) == expected


def test_archives_may_be_three_deep_and_no_more(grade_source):
    data = zipped({"c.zip": zipped({"b.zip": zipped({"solution.py": BEST_MOVE})})})
    assert grade_source(data, name="work.zip").score == 10
    assert (
        "more than 3 deep" in grade_source(zipped({"d.zip": data}), name="work.zip").json["message"]
    )


@pytest.mark.parametrize("name", ["../solution.py", "/tmp/solution.py", "a\\..\\..\\solution.py"])
def test_a_path_that_leaves_the_archive_is_refused(grade_source, name):
    result = grade_source(zipped({name: BEST_MOVE}), name="work.zip")
    assert result.json["status"] == "unreadable"
    assert "leaves the archive" in result.json["message"]


def test_a_link_that_leaves_the_archive_is_refused(grade_source):
    link = zipfile.ZipInfo("solution.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    result = grade_source(
        zipped({link: "../../solutions/exercise-03/solution.py"}), name="work.zip"
    )
    assert "link that leaves" in result.json["message"]


def test_an_empty_folder_is_missing(tmp_path):
    result = run(3, tmp_path, "--format", "json")
    assert (result.status, result.json["status"]) == (1, "missing")
