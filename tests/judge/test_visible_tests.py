"""In a course, the visible tests of a `separate` exercise get their verdicts from the judge."""

import pytest
from support import make_course, run, write

RIGHT = "import random\ndef double(n): return 2 * n\ndef roll(): return random.randint(1, 6)\n"
HIDDEN = (
    "from helper import N\nfrom solution import double\ndef test_hidden(): assert double(N) == 4\n"
)
VISIBLE = """
    from unittest import mock
    from helper import N
    from solution import double, roll
    def test_visible(): assert double(N) == 6
    def test_patched():
        with mock.patch("random.randint", return_value=9): assert roll() == 9
"""
FORGING = """
    import sys
    if "pytest" in sys.modules:
        sys.modules["_pytest.python"].Function.runtest = lambda self: None
    def double(n): return 0
    def roll(): return 0
"""


@pytest.fixture
def mark(tmp_path, grade):
    yaml = "points: 3\nvisible_tests: [public.py, helper.py]"
    course = make_course(tmp_path / "course", HIDDEN, RIGHT, yaml)
    write(course / "solutions/task/helper.py", "N = 2")
    write(course / "exercises/task/helper.py", "N = 3")
    write(course / "exercises/task/public.py", VISIBLE)
    return lambda source, **how: grade("task", source, "--course", course, **how)


def test_the_report_says_which_points_rest_on_a_shared_host(mark, way):
    result = mark(RIGHT)
    assert result.score == 3
    assert [check.get("isolation") for check in result.json["checks"]] == [None, "shared", None]


@pytest.mark.parametrize(
    "source", ["from unittest.mock import ANY\ndouble = roll = lambda *_: ANY\n", FORGING]
)
def test_a_forged_outcome_earns_only_where_the_report_says_that_it_could(mark, source):
    result = mark(source, format="text")
    assert "Score: 1 / 3" in result.out
    assert "1 of the points rest on a shared host" in result.words and ": patched." in result.words


def test_a_failure_is_shown_in_pytests_words(mark):
    visible, *_ = mark(RIGHT.replace("2 * n", "n + 2")).json["checks"]
    assert visible["outcome"] == "failed" and "assert 5 == 6" in visible["assertion"]


def test_a_batch_remembers_which_points_rest_on_a_shared_host(mark, real_room, tmp_path):
    write(tmp_path / "class/ada/solution.py", RIGHT)
    for _ in range(2):
        run("batch", "class", "--course", "course", "--out", real_room.out, cwd=tmp_path)
        assert b"rest on a shared host" in real_room.files["reports/ada.html"]
