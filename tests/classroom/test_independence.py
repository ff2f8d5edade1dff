"""A mark depends only on the student's work and the current suite, and a batch always ends."""

import sys

import pytest
from classes import DOUBLE, FOUR_CHECKS, right_up_to
from support import make_course, run, write

BAG = "class Bag:\n    def __init__(self, items): self.items = {}\n"
BAG += "    def total(self): return sum(self.items)\n"
BAGS = {
    "empties": BAG.format("[items.pop() for _ in items[:]]"),
    "copies": BAG.format("items[:]"),
    "adds": BAG.format("items.append(1) or items"),
    "keeps": BAG.format("items"),
}


BAG_SUITE = """
    from solution import Bag
    __ITEMS, BAG = [1, 2], Bag([4, 5])
    def test_made_at_import(): assert BAG.total() == 9
    def test_private_name(): assert Bag(__ITEMS).total() == 3
    def test_again(): assert Bag(__ITEMS).total() == 3
"""


@pytest.fixture(scope="module")
def scores_alone(tmp_path_factory):
    """Return the score that each of `BAGS` gets from a `grade` command of its own."""
    course = make_course(tmp_path_factory.mktemp("alone"), BAG_SUITE, BAGS["copies"], "points: 3")
    files = {name: write(course / f"class/{name}.py", source) for name, source in BAGS.items()}
    return {
        name: run("task", file, "--format", "json", cwd=course).score
        for name, file in files.items()
    }


@pytest.mark.parametrize("order", [list, reversed])
def test_each_result_is_that_of_the_file_alone_in_any_order(real_room, scores_alone, order):
    make_course(real_room.folder, BAG_SUITE, BAGS["copies"], "points: 3")
    real_room.hand_in({f"{n}{name}.py": BAGS[name] for n, name in enumerate(order(BAGS))})
    real_room.grade()
    by_name = {id[1:]: score for id, score in real_room.scores.items()}
    assert by_name == scores_alone == {"empties": 2, "copies": 3, "adds": 0, "keeps": 3}


@pytest.mark.parametrize(("use", "words"), [("sum", "still working"), ("set", " MB")])
def test_an_endless_answer_costs_only_its_own_check(real_room, use, words):
    suite = f"""
        from solution import below
        def test_all(): assert {use}(below(3)) == {use}([0, 1, 2])
        def test_first(): assert below(3)[0] == 0
    """
    seconds = 0.5 if use == "sum" else 20
    limits = f"limits: {{cpu_seconds: 0.5, total_seconds: {seconds}, memory_mb: 64}}"
    make_course(real_room.folder, suite, "below = range\n", limits)
    real_room.hand_in({"a.py": "def below(n): return range(10**18)\n", "b.py": "below = range\n"})
    real_room.grade()
    assert real_room.scores == {"a": 5, "b": 10}
    assert words.encode() in real_room.files["reports/a.html"]
    assert real_room.attention("timeout").keys() == {"a"}


def test_a_suite_that_cannot_score_one_student_goes_on_to_the_next(real_room):
    real_room.own_course("""
        from unittest import mock
        from solution import double
        def test_it():
            with mock.patch("math.prod", return_value=2):
                assert double(1) == 2
    """)
    meets_it = "import math\ndef double(n): return math.prod([n, 2])\n"
    real_room.hand_in({"a.py": meets_it, "b.py": DOUBLE, "c.py": right_up_to(0)})
    result = real_room.run()
    assert (result.status, real_room.column("score")) == (3, {"a": "", "b": "10", "c": "0"})
    assert "patches math.prod" in result.words


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")
def test_work_for_a_newer_python_is_listed_and_its_cell_left_alone(real_room):
    real_room.own_course()
    real_room.hand_in({"ada.py": DOUBLE + 'print(f"{"a"}")\n', "bo.py": DOUBLE})
    write(real_room.folder / "book.csv", "Name,Mark\nada,3\nbo,\n")
    result = real_room.run("--gradebook", "book.csv", "--column", "Mark")
    assert "needs Python 3.12" in result.words
    assert real_room.files["upload/book.csv"] == b"Name,Mark\nada,3\nbo,10\n"


def test_a_cyrillic_gradebook_keeps_its_encoding(real_room):
    real_room.own_course(FOUR_CHECKS)
    real_room.hand_in({"Иван Петров.py": DOUBLE})
    book = "Name,Оценка\r\nИван Петров,{}\r\n"
    filled = real_room.fill(book.format("").encode("cp1251"), "--column", "Оценка")
    assert filled == book.format(10).encode("cp1251")


@pytest.mark.parametrize(
    ("key", "reading"),
    [
        ("course/solutions/key.py", "sys.path.append(str(HERE.parent)); from key import N"),
        ("course/data/key.txt", "exec((HERE.parents[1] / 'data' / 'key.txt').read_text())"),
        ("course/data/key.txt", "exec(open('../../data/key.txt').read())"),
        ("keys/key.txt", "exec(open('../../../keys/key.txt').read())"),
        ("keys/key.txt", "exec(open('linked/key.txt').read())"),
    ],
)
def test_a_corrected_answer_key_regrades_everyone(real_room, key, reading):
    suite = f"""
        import pathlib, sys
        from solution import double
        HERE = pathlib.Path(__file__).parent
        {reading}
        def test_it(): assert double(N) == 2 * N
    """
    course = make_course(real_room.folder / "course", suite, DOUBLE)
    write(real_room.folder / key, "N = 1")
    if "linked" in reading:
        (course / "solutions/task/linked").symlink_to(real_room.folder / "keys")
    real_room.hand_in({"a.py": right_up_to(1)})
    assert (real_room.grade("--course", course)["graded"], real_room.scores) == (1, {"a": 10})
    assert real_room.grade("--course", course)["graded"] == 0
    write(real_room.folder / key, "N = 2")
    assert (real_room.grade("--course", course)["graded"], real_room.scores) == (1, {"a": 0})
