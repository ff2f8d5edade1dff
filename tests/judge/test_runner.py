"""A hidden test must not leak its inputs, lead to a guessed score, or run for ever."""

import pytest
from support import linux_only, make_course, write

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.practice import Case, Practice
from grader.feedback import store

ROLL = "import random\ndef roll(): return random.randint(1, 1)\n"


def test_a_host_that_has_seen_a_hidden_input_shows_nothing(tmp_path, grade):
    suite = "from solution import f\ndef test_it(): assert f('secret') == 1\n"
    # The program keeps the input in another module, where it survives a reload of the file.
    source = """
        import math
        def f(key):
            if len(key) > 1:
                (math.kept,) = [key]
            try:
                return math.kept
            except AttributeError:
                return 0
    """
    yaml = "examples: {call: f('a'), returns: 1}"
    course = make_course(tmp_path / "course", suite, "def f(key): return 1\n", yaml)
    # The practice data is stored in advance, because building it would end the host anyway.
    write(course / "solutions/task/practice.py", "def calls(): return []\n")
    exercise = Exercise.load(course, "task")
    store.save(exercise, Practice((Case(Call.parse("f('a')"), (1,)),)))
    result = grade("task", source, "--course", course)
    assert (result.json["counterexample"]["actual"], "secret" in result.out) == ("0", False)


@pytest.mark.parametrize(
    ("source", "score"), [("def roll(): return 1\n", 10), ("from dice import roll\n", None)]
)
def test_a_patch_stops_grading_only_for_a_program_that_would_notice(judge, tmp_path, source, score):
    write(tmp_path / "work/dice.py", ROLL)
    suite = """
        from unittest import mock
        from solution import roll
        def test_it():
            with mock.patch("random.randint", return_value=1):
                assert roll() == 1
    """
    assert judge(suite, source, reference="def roll(): return 1\n").score == score


def test_a_suite_may_mention_the_files_name_if_it_calls_the_code(judge):
    suite = "from solution import roll\ndef test_it(): assert roll() == 1, 'solution.py'\n"
    assert judge(suite, ROLL).score == 10


def test_checks_that_hang_on_an_answer_use_up_the_submissions_time(judge):
    suite = """
        import pytest
        from solution import roll
        @pytest.mark.parametrize("n", range(5))
        def test_it(n):
            answer = roll()
            while answer != 1: pass
    """
    limits = "limits: {cpu_seconds: 0.1, total_seconds: 0.2}"
    result = judge(suite, "def roll(): return 2\n", yaml=limits, reference=ROLL)
    assert list(result.outcomes.values()) == ["timeout"] * 3 + ["skipped"] * 2


@linux_only
def test_a_host_that_is_killed_from_outside_during_a_test_gives_no_score(judge):
    suite = """
        import os
        from solution import own_id
        def test_it():
            os.kill(own_id(), 9)
            own_id()
    """
    result = judge(suite, "from os import getpid as own_id\n")
    assert (result.json["status"], result.score) == ("grader_error", None)


def test_each_test_has_temporary_files_that_a_new_host_can_open(judge):
    suite = """
        import pytest
        from solution import read
        @pytest.mark.parametrize("n", ["1", "2", pytest.param("3", marks=pytest.mark.fresh_host)])
        def test_it(tmp_path, n):
            (tmp_path / "a").write_text(n)
            assert read(tmp_path / "a") == n
    """
    assert judge(suite, "def read(path): return open(path).read()\n").score == 10
