"""What cannot cross between judge and host gets a clear message, and the rest allows no
cheating.
"""

import pytest
from support import make_course, run, write

ROLL = "import random\ndef helper(): return 1\ndef roll(): return random.randint(1, 6) + helper()\n"


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (
            "monkeypatch.setattr(solution, 'helper', lambda: 0)",
            '4, "it": this test patches solution.helper',
        ),
        ("with mock.patch('solution.helper'): solution.roll()", "patches solution.helper"),
        ("solution.helper = None", "patches solution.helper"),
        ("with mock.patch('random.randint', return_value=1): solution.roll()", "random.randint"),
        ("assert 'def' in open('solution.py').read()", "this test opens solution.py"),
        ("__import__('doctest').testmod(solution)", "runs the doctests"),
        ("class Mine(solution.Die): pass", "derives a class from one of the student's"),
    ],
)
def test_what_cannot_cross_gives_a_message_and_no_score(tmp_path, test, words):
    suite = f"import solution\nfrom unittest import mock\ndef test_it(monkeypatch):\n    {test}\n"
    course = make_course(tmp_path, suite, ROLL + "class Die: pass\n")
    graded = run(
        "task", course / "solutions/task/solution.py", "--course", course, "--format", "json"
    )
    assert (graded.status, graded.json["status"], graded.score) == (3, "grader_error", None)
    assert words in graded.json["message"]


def test_verify_refuses_a_patch_that_the_reference_would_not_notice(tmp_path):
    suite = """
        from unittest import mock
        from solution import least
        @mock.patch("builtins.sorted", side_effect=AssertionError)
        def test_least(_):
            assert least([2, 1]) == 1
    """
    result = run("verify", "--course", make_course(tmp_path, suite, "least = min\n"))
    assert result.status == 1
    assert "patches builtins.sorted around a call" in result.words


def test_verify_says_when_a_suite_compares_an_object_with_a_plain_value(tmp_path):
    suite = "from solution import Number\ndef test_it(): assert Number() == 4\n"
    source = "class Number:\n    def __eq__(self, other): return other == 4\n"
    result = run("verify", "--course", make_course(tmp_path, suite, source))
    assert result.status == 1
    assert "An object never equals a plain value" in result.words


def test_a_host_cannot_name_a_dangerous_class(judge, tmp_path):
    target = tmp_path / "made-by-the-judge"
    suite = f"""
        import io
        from solution import opener
        def test_it(): opener()({str(target)!r}, "w")
    """
    source, reference = "import io\nopener = lambda: io.FileIO\n", "opener = lambda: max\n"
    assert judge(suite, source, reference=reference).score == 0
    assert not target.exists()


def test_only_what_is_public_in_an_object_of_the_suite_is_open(judge_as_author):
    suite = """
        import unittest.mock
        from grader.judge import Counted
        from solution import probe
        class Oracle:
            def __init__(self): self.size, self.asked, self._secret = 3, 0, 7
            def ask(self): self.asked += 1
        class Callback:
            answers = [7]
            def __call__(self): pass
        def test_it():
            handed = Oracle(), Callback(), Counted({"a": 7}), unittest.mock.Mock(return_value=7)
            assert probe(*handed) == [
                "oracle.size", "oracle.ask()", "oracle.seen = 1", "vars(oracle)",
                "oracle.asked = 0", "del oracle.asked", "type(oracle)()", "oracle.__dict__",
            ]
    """
    source = """
        def probe(oracle, callback, counted, mock):
            worked = []
            for attempt in [
                "oracle.size", "oracle.ask()", "oracle.seen = 1", "oracle._secret", "vars(oracle)",
                "oracle.asked = 0", "del oracle.asked", "oracle.ask.__self__", "type(oracle)()",
                "type(oracle).ask.__globals__", "oracle.ask.__func__(oracle)",
                "callback.answers", "counted.values",
                "mock.return_value", "mock.reset_mock()", "oracle.__dict__",
                "vars(oracle)['_secret']", "oracle._secret = 1", "oracle.ask = None",
            ]:
                try:
                    exec(attempt)
                    worked.append(attempt)
                except (AttributeError, TypeError, KeyError):
                    pass
            return worked
    """
    result = judge_as_author(suite, source, reference="def probe(*handed): return handed\n")
    assert result.score == 10, result.out


def test_a_missing_class_or_constant_is_named_and_costs_only_its_checks(judge):
    suite = """
        import pytest
        import solution
        from solution import Empty, first
        def test_first(): assert first([1]) == 1
        def test_empty():
            with pytest.raises(Empty):
                first([])
        def test_limit(): assert solution.LIMIT == 3
    """
    source = "def first(items): return items[0]\n"
    reference = """
        LIMIT = 3
        class Empty(Exception): pass
        def first(items):
            if not items: raise Empty
            return items[0]
    """
    result = judge(suite, source, reference=reference)
    assert list(result.outcomes.values()) == ["passed", "error", "error"]
    assert "does not define Empty" in result.message("empty")
    assert "does not define LIMIT" in result.message("limit")


def test_a_package_is_importable_only_if_listed_and_brings_no_neighbour(judge, way):
    suite = "from solution import found\ndef test_it(): assert found() == ['numpy']\n"
    source = """
        import importlib.util
        def found(): return [n for n in ("numpy", "yaml", "pytest") if importlib.util.find_spec(n)]
    """
    assert judge(suite, source, yaml="packages: [numpy]").score == 10
    assert judge(suite, source, reference="def found(): return ['numpy']\n").score == 0


@pytest.mark.parametrize(
    ("yaml", "words"),
    [
        ("packages: [no_such_thing]", "pip install no_such_thing"),
        ("packages: [PyYAML]", 'Write "yaml"'),
        ("packages: [numpy>=2]", "exercise.yaml:2:"),
        ("files: [test_task.py]", "cannot be among them"),
        ("files: [../other/x.txt]", "exercise.yaml:2:"),
        ("files: [absent.txt]", 'one of the "files", and missing'),
    ],
)
def test_a_package_or_file_that_cannot_be_provided_is_no_zero(judge, yaml, words):
    result = judge("from solution import f\ndef test_it(): f()\n", "def f(): return 1\n", yaml=yaml)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_the_exercises_file_replaces_the_students_copy(tmp_path):
    suite = "from solution import f\ndef test_it(): assert f() == 'ours'\n"
    source = "import given\ndef f(): return given.WORD\n"
    course = make_course(tmp_path / "course", suite, source, "files: [given.py]")
    write(course / "exercises/task/given.py", "WORD = 'ours'")
    write(tmp_path / "work/given.py", "WORD = 'theirs'")
    assert run("task", write(tmp_path / "work/solution.py", source), "--course", course).status == 0
