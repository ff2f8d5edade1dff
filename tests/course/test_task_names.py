"""The task's names are those that the starter leaves open, or that a test uses as code."""

import pytest
from support import make_course

from grader.course.exercise import Exercise

REFERENCE = "def least(items): return min(items)\ndef main(): print(least([1]))\nLIMIT = 3\n"


def names(tmp_path, suite, starter=""):
    exercise = Exercise.load(make_course(tmp_path, suite, REFERENCE, starter=starter), "task")
    return {*exercise.wanted, *exercise.facts.names}


@pytest.mark.parametrize(
    "start", ["from solution import least", "import solution\nleast = solution.least"]
)
@pytest.mark.parametrize(
    "test",
    [
        "@pytest.mark.hint('The main idea')\ndef test(): assert least([1]), 'main'",
        "def test(): assert least(['main', 'LIMIT'])",
        "def test():\n    main = LIMIT = [1]\n    assert least(main)",
        "import unittest\ndef test(): assert least([1])\nunittest.main()",
        "def test(menu): assert least(menu.main)",
    ],
)
def test_prose_data_and_other_peoples_names_do_not_count(tmp_path, start, test):
    assert names(tmp_path, f"{start}\n{test}\n") == {"least"}


@pytest.mark.parametrize(
    ("suite", "expected"),
    [
        ("from solution import *\ndef test(main): assert least([LIMIT])", {"least", "LIMIT"}),
        ("import solution as s\ndef test(): s.least([1]), getattr(s, 'main')", {"least", "main"}),
        ("import solution\ndef test():\n    for n in ['main']: getattr(solution, n)", {"main"}),
        ("import solution\ndef test(): eval('least([LIMIT])', vars(solution))", {"least", "LIMIT"}),
        ("import importlib\ndef test(): importlib.import_module('solution').main()", {"main"}),
        ("import solution\ndef own(): return solution\ndef test(): own().least([1])", {"least"}),
    ],
)
def test_each_way_of_using_a_name_counts(tmp_path, suite, expected):
    assert names(tmp_path, suite) == expected


def test_what_the_starter_leaves_to_be_written_counts(tmp_path):
    suite = "from solution import least\ndef test(): assert least([1])"
    assert names(tmp_path, suite, "def least(items): pass\ndef main(): pass\n") == {"least", "main"}
