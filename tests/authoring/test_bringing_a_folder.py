"""`grade new` on assignments of many shapes, and how it chooses the isolation."""

import json
import sys

import pexpect
import pytest
import yaml
from support import COMMAND, environment, make_course, run, write

PATCHING = """
    from unittest.mock import patch
    import dice
    def test_roll():
        with patch("random.randint", return_value=4):
            assert dice.roll() == 4
"""
DICE = "import random\ndef roll(): return random.randint(1, 6)"
NEW = ("new", "task", "--course", "../course")


@pytest.fixture
def bring(tmp_path):
    """Return a function that writes a teacher's files, and runs `grade new` on them."""

    def bring(files, options):
        for name, text in files.items():
            write(tmp_path / "own" / name, text)
        return run(*NEW, *options.split(), cwd=tmp_path / "own")

    return bring


@pytest.fixture
def made(tmp_path):
    """Return an object for looking at the exercise that `bring` has made."""

    class Made:
        public, course = tmp_path / "course/exercises/task", tmp_path / "course"

        @property
        def spec(self):
            return yaml.safe_load((self.public / "exercise.yaml").read_text())

        @property
        def handed_out(self):
            """Make a handout, and return the texts of the teacher's files in it."""
            assert run("handout", tmp_path / "out", "--course", self.course).status == 0
            top = tmp_path / "out/exercises/task"
            found = (path for path in top.rglob("*.*") if path.stem not in ("exercise", "handout"))
            return {path.relative_to(top).as_posix(): path.read_text() for path in found}

        def score(self, files):
            for name, text in files.items():
                write(tmp_path / "work" / name, text)
            return run("task", tmp_path / "work", "--course", self.course, "--format", "json").score

    return Made()


def test_shared_is_the_teachers_choice(bring, made, tmp_path):
    options = "--solution dice.py --tests test_dice.py"
    refused = bring({"dice.py": DICE, "test_dice.py": PATCHING}, options)
    assert (refused.status, made.course.exists()) == (2, False)
    for words in ("patches random.randint", "forge their own outcomes", "--isolation shared"):
        assert words in refused.words
    if sys.platform != "linux":
        return
    for answer, status in ("n", 2), ("y", 0):
        words = [*COMMAND[1:], *NEW, *options.split()]
        terminal = pexpect.spawn(COMMAND[0], words, cwd=tmp_path / "own", env=environment())
        terminal.expect_exact("[y/N]")
        terminal.sendline(answer)
        if answer == "y":
            terminal.expect_exact("Enter for none")
            terminal.sendline("")
        terminal.read()
        assert (terminal.wait(), made.course.exists()) == (status, answer == "y")
    assert made.spec["isolation"] == "shared"


MISJUDGING = """
    import runpy
    def test_nothing_is_negative():
        space = runpy.run_module("solution")
        assert all(value >= 0 for value in space.values() if type(value) is int)
        import solution
        assert solution.f() >= -1
"""
WITH_A_CONSTANT = "START = 0\ndef f(): return START\n"


def test_a_suite_that_passes_the_solution_and_misjudges_a_wrong_program(bring, tmp_path):
    files = {"solution.py": WITH_A_CONSTANT, "test_it.py": MISJUDGING}
    refused = bring(files, "--solution solution.py --tests test_it.py")
    assert 'with `-1` for `0` at solution.py:1 fails "nothing is negative" under' in refused.words
    course = make_course(tmp_path / "by-hand", MISJUDGING, WITH_A_CONSTANT)
    verified = run("verify", "--seeds", 1, "--course", course)
    assert (verified.status, "isolation: shared" in verified.out) == (1, True)


def test_two_solutions_are_both_the_students(bring, made):
    files = {
        "rules.py": "MOST = 3\ndef moves(n): return list(range(1, min(n, MOST) + 1))",
        "search.py": "from rules import *\ndef wins(n): return 0 in [wins(n-m) for m in moves(n)]",
        "test_a.py": "from search import wins\ndef test_wins(): assert wins(3) and not wins(4)",
        "test_b.py": "from search import wins\ndef test_more(): assert wins(5) and not wins(8)",
    }
    bring(files, "--solution rules.py --solution search.py --tests test_a.py --tests test_b.py")
    assert (made.spec["file"], "isolation" in made.spec) == (["rules.py", "search.py"], False)
    given = made.handed_out
    assert ("MOST = 3" in given["rules.py"], "def moves(n)" in given["rules.py"]) == (True, True)
    assert "return" not in "".join(given.values())
    assert made.score({"rules.py": given["rules.py"], "search.py": files["search.py"]}) == 0
    assert made.score({name: files[name] for name in given}) == 10


def test_a_package_with_its_tests_and_plugins(bring, made):
    files = {
        "game/__init__.py": "",
        "game/dice.py": DICE,
        "tests/__init__.py": "",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef four(): return 4",
        "tests/unit/test_dice.py": """
            from game.dice import roll
            def test_roll(mocker, four):
                mocker.patch("game.dice.random.randint", return_value=four)
                assert roll() == 4
        """,
    }
    told = bring(files, "--solution game/dice.py --tests tests --isolation shared").words
    assert ("It needs pytest_mock" in told, "passes 1 of 1" in told) == (True, True)
    assert made.handed_out.keys() == {"game/__init__.py", "game/dice.py"}
    assert made.score({"dice.py": DICE}) == 10


def test_a_script_with_its_own_output_lying_around(bring, made):
    script = "name = input('Name? ')\nopen('out.txt', 'w').write(name.upper())\n"
    suite = """
        import subprocess, sys
        def test_shout():
            subprocess.run([sys.executable, "say-it.py"], input=b"hi")
            assert open("out.txt").read() == "HI"
    """
    files = {"answer.py": script, "test_it.py": suite, "out.txt": "HI"}
    bring(files, "--solution answer.py --tests test_it.py --isolation shared")
    assert made.handed_out == {"say-it.py": "# Write your answer here.\n"}
    assert run("verify", "--seeds", 1, "--course", made.course).status == 0
    assert (made.score({"a.py": "input()"}), made.score({"a.py": script})) == (0, 10)


def test_the_teachers_starter_visible_tests_and_extras_are_kept(bring, made):
    files = {
        "solution/nim.py": "def show(n): return '|' * n\ndef best(n): return n % 4",
        "nim.py": "# TODO\ndef show(n): return '|' * n\ndef best(n):\n    pass\n",
        "test_public.py": "from nim import best\ndef test_five(): assert best(5) == 1",
        "test_private.py": "from nim import best\ndef test_six(): assert best(6) == 2",
        "play.py": "import nim",
    }
    options = "--solution solution/nim.py --starter nim.py --tests . --extra play.py"
    bring(files, f"{options} --visible-tests test_public.py")
    assert made.handed_out == {n: files[n] for n in ("nim.py", "test_public.py", "play.py")}
    assert made.score({"nim.py": "def best(n): return 1"}) == 5


def test_doctests_in_a_solution_become_examples(bring, made):
    source = 'def half(n):\n    """\n    >>> half(4)\n    2\n    >>> half(6)\n    3\n    """\n'
    bring({"maths.py": source + "    return n // 2"}, "--solution maths.py")
    assert ">>> half(4)" in made.handed_out["maths.py"]
    assert made.score({"maths.py": "def half(n): return n / 2"}) == 0
    assert made.score({"maths.py": "def half(n): return n >> 1"}) == 10


def test_a_file_of_doctests_is_a_suite(bring, made):
    files = {
        "maths.py": "def half(n): return n // 2",
        "maths.rst": ">>> import maths\n>>> maths.half(4)\n2\n",
    }
    bring(files, "--solution maths.py --tests maths.rst --isolation shared")
    assert (made.score({"maths.py": "def half(n): return n"}), made.score(files)) == (0, 10)


@pytest.mark.parametrize(
    "body",
    [
        "for name in glob.glob('*/*/*.' + 'in'): assert f(open(name).read()) == '12'",
        "for name in os.listdir(os.path.join(*'tests cases'.split())): assert f('1') == '12'",
        "assert not os.path.exists('tests/cases/' + 'one.in') or f(open(NAME).read()) == '12'",
        "assert not os.system('for n in tests/cases/*.in; do python a.py <$n | grep 12; done')",
    ],
)
def test_cases_that_the_tests_do_not_name_are_copied(bring, made, body):
    suite = "import glob, os\nfrom a import f\nNAME = '/'.join(['tests', 'cases', 'one']) + '.in'\n"
    source = "def f(text): return text + '2'\nif __name__ == '__main__': print(f(input()))"
    files = {"a.py": source, "tests/test_a.py": f"{suite}def test_all():\n    {body}"}
    files |= {"tests/cases/one.in": "1", "grades.csv": "private"}
    bring(files, "--solution a.py --tests tests --isolation shared")
    assert made.score({"a.py": source.replace("'2'", "'3'")}) == 0
    assert made.score({"a.py": source}) == 10
    assert (list(made.handed_out), list(made.course.rglob("grades.csv"))) == (["a.py"], [])


def test_a_helper_of_both_kinds_of_test_is_handed_out_without_its_secrets(bring, made):
    conftest = """
        import pytest
        from cases import OPEN, SECRET
        @pytest.fixture
        def secret(): return SECRET + int(open("more.txt").read())
        @pytest.fixture
        def given(): return OPEN
    """
    files = {
        "a.py": "def f(n): return -n",
        "conftest.py": conftest,
        "cases.py": "OPEN = 1\nSECRET = 91871  # 91871\n",
        "more.txt": "91871",
        "test_open.py": "from a import f\ndef test_open(given): assert f(given) == -1",
        "test_shut.py": "from a import f\ndef test_shut(secret): assert f(secret) == -183742",
    }
    told = bring(files, "--solution a.py --tests test_shut.py --visible-tests test_open.py").words
    assert ("passes 2 of 2" in told, "91871" in str(made.handed_out)) == (True, False)


def test_a_package_that_reexports_its_names_keeps_its_shape(bring, made):
    files = {
        "src/shop/__init__.py": "from .cart import total\nfrom .tax import rate",
        "src/shop/cart.py": "def total(prices): return sum(prices)",
        "src/shop/tax.py": "def rate(): return 7",
        "tests/test_it.py": """
            from shop import rate, total
            def test_total(): assert total([1, 2]) == 3
            def test_rate(): assert rate() == 7
        """,
    }
    bring(files, "--solution src/shop --tests tests --isolation shared")
    assert made.spec["file"] == ["shop/cart.py", "shop/tax.py"]
    assert "def rate():" in made.handed_out["shop/tax.py"]
    assert made.score({"cart.py": files["src/shop/cart.py"]}) == 5


def test_a_package_that_is_not_installed_is_named(bring, made):
    files = {"dice.py": f"import no_such_thing\n{DICE}", "test_dice.py": PATCHING}
    refused = bring(files, "--solution dice.py --tests test_dice.py")
    assert ("pip install no_such_thing" in refused.err, made.course.exists()) == (True, False)


GRADESCOPE = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import *
    from maths import half
    class Tests(unittest.TestCase):
        @number("1.10")
        @partial_credit(12)
        def test_many(self, set_score=None):
            set_score(4 * sum(half(2 * n) == n for n in (1, 2, 3)))
        @weight(5)
        @number("1.9")
        @visibility("visible")
        @hide_errors("Try zero.")
        def test_zero(self): self.assertEqual(half(0), 0)
        @weight(3)
        @visibility("hidden")
        def test_unspeakable(self): self.assertEqual(half(2), 1)
        def test_without_points(self): self.assertEqual(half(8), 4)
        @leaderboard("speed")
        def test_board(self, set_leaderboard_value=None): set_leaderboard_value(1)
"""


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_the_decorators_of_gradescope_keep_their_meaning(bring, made, tmp_path, isolation):
    from grader.course.catalogue import Course
    from grader.reports import gradescope
    from grader.student.grading import grade_work

    files = {"maths.py": "def half(n): return n // 2", "test_it.py": GRADESCOPE}
    bring(files, f"--solution maths.py --tests test_it.py --isolation {isolation}")
    wrong = write(tmp_path / "class/ada.py", "def half(n): return 1")
    told = run("task", wrong, "--course", made.course).words
    assert "Score: 7 / 20" in told
    assert "0 / 5 1.9 zero FAILED 4 / 12 1.10 many" in told
    assert ("Try zero." in told, "unspeakable" in told, "board" in told) == (True, False, False)
    for _ in ("graded", "stored"):
        run("batch", "class", "--out", "marks", "--course", made.course, cwd=tmp_path)
        assert ",task,7,20," in (tmp_path / "marks/grades.csv").read_text()
    data = gradescope.to_data(grade_work(Course(made.course), "task", wrong, 0), "after_due_date")
    assert [(t["score"], t["visibility"], t.get("number")) for t in data["tests"]] == [
        (4, "after_due_date", "1.10"),
        (3, "hidden", None),
        (0, "after_due_date", None),
        (0, "visible", "1.9"),
    ]
    assert "many" not in json.dumps(data["output"])
