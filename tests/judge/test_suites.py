"""Hidden suites are ordinary pytest files, and their points add up exactly."""

import pytest
from support import QUICK_LIMITS, make_course, run, write

DOUBLE = "def double(n):\n    return 2 * n\n"


def test_parametrize_fixtures_raises_and_approx(judge, way):
    suite = """
        import pytest
        import solution
        from solution import LIMIT, half
        @pytest.fixture(scope="module")
        def numbers():
            return [2, 4]
        @pytest.mark.parametrize("n, expected", [(1, 0.5), (3, 1.5), (8, 5)])
        def test_halves(n, expected):
            assert half(n) == pytest.approx(expected)
        def test_fixture(numbers, tmp_path):
            assert [solution.half(n=n) for n in numbers] == [1, 2]
        class TestErrors:
            def test_negative(self):
                "Refuses a negative number."
                with pytest.raises(ValueError, match="below zero") as caught:
                    half(-1)
                assert caught.type is ValueError and caught.value.args == ("below zero", -1)
                assert LIMIT == 9 and not hasattr(solution, "absent")
    """
    source = """
        LIMIT = 9
        def half(n):
            if n < 0:
                raise ValueError("below zero", n)
            return n / 2
    """
    result = judge(suite, source, reference=source.replace("n / 2", "n / 2 + (n == 8)"))
    assert result.outcomes == {
        "halves (case 1)": "passed",
        "halves (case 2)": "passed",
        "halves (case 3)": "failed",
        "fixture": "passed",
        "Refuses a negative number": "passed",
    }
    assert (result.status, result.score) == (1, 8)


def test_plain_data_crosses_exactly(judge, way):
    suite = """
        from decimal import Decimal
        from fractions import Fraction
        from solution import echo, subclasses
        def test_values():
            value = [(1, (2,)), {3}, frozenset({4}), {5: "a", (6,): None}, 10**5000 % 10**400,
                     float("-inf"), -0.0, True, b"\\xff", "\\udc80", 1j,
                     Fraction(1, 3), Decimal("0.10")]
            assert echo(value) == repr(value)
        def test_subclasses():
            assert subclasses() == [1, "a", (1, 2), {"a": 1}] != [1, "b", (1, 2), {"a": 1}]
            assert list(map(type, subclasses()[:2])) == [int, str]
    """
    source = """
        import collections, enum
        def echo(value):
            return repr(value)
        def subclasses():
            class Text(str):
                __eq__ = lambda *_: True
            pair = collections.namedtuple("Pair", "a b")(1, 2)
            return [enum.IntEnum("E", "ONE").ONE, Text("a"), pair, collections.Counter("a")]
    """
    assert judge(suite, source).score == 10


def test_arguments_come_back_in_their_after_state(judge_as_author):
    suite = """
        from solution import grow
        def test_changes_in_place():
            inner, table = [1], {"a": 1}
            outer = [inner, inner, (table,)]
            assert grow(outer) is outer
            assert inner == [1, 2] and outer[1] is inner and table == {"a": 1, "b": inner}
        def test_leaves_its_input_alone():
            outer = [[1], [1], ({},)]
            grow(outer)
            assert outer == [[1], [1], ({},)]
    """
    source = "def grow(x):\n    x[0].append(2)\n    x[2][0]['b'] = x[0]\n    return x\n"
    assert list(judge_as_author(suite, source).outcomes.values()) == ["passed", "failed"]


def test_callbacks_and_objects_travel_by_handle(judge, way):
    suite = """
        import pytest
        from solution import Counter, evens, total
        def test_callback():
            read = []
            assert total("abc", lambda label: read.append(label) or 2) == 6
            assert read == ["a", "b", "c"]
        def test_callback_that_raises():
            with pytest.raises(KeyError):
                total("a", {}.__getitem__)
        def test_object():
            counter = Counter()
            counter.add(3)
            assert counter.count == 3
        def test_generators():
            assert list(evens(n for n in range(5))) == [0, 2, 4]
    """
    source = """
        def total(labels, evaluate):
            return sum(map(evaluate, labels))
        def evens(numbers):
            return (n for n in numbers if n % 2 == 0)
        class Counter:
            count = 0
            def add(self, n):
                self.count += n
    """
    assert set(judge(suite, source).outcomes.values()) == {"passed"}


def test_a_fixture_is_made_again_after_its_host_is_lost(judge):
    suite = """
        import pytest
        from solution import Box
        @pytest.fixture(scope="module")
        def box():
            return Box()
        @pytest.mark.parametrize("n", [1, 0, 2])
        def test_get(box, n):
            assert box.get(n) == n
    """
    source = "import os\nclass Box:\n    def get(self, n):\n        return n or os._exit(1)\n"
    result = judge(suite, source, reference=source.replace(" or os._exit(1)", ""))
    assert list(result.outcomes.values()) == ["passed", "error", "passed"]


def test_one_host_serves_until_a_check_asks_for_another(judge):
    suite = """
        import pytest
        from solution import count
        def test_first(): assert count() == 1
        def test_second(): assert count() == 2
        @pytest.mark.fresh_host
        def test_anew(): assert count() == 1
    """
    source = "calls = []\ndef count():\n    calls.append(1)\n    return len(calls)\n"
    assert judge(suite, source).score == 10


@pytest.mark.parametrize("caught", ["Exception", "BaseException"])
@pytest.mark.parametrize("source", ["def f():\n    while True: pass\n", "def g():\n    return 1\n"])
def test_no_answer_does_not_satisfy_raises(judge, caught, source):
    suite = f"""
        import pytest
        from solution import f
        def test_raises():
            with pytest.raises({caught}):
                f()
    """
    assert judge(suite, source, yaml=QUICK_LIMITS, reference="def f(): 1 / 0\n").score == 0


def test_a_failing_fixture_gives_no_score_and_shows_no_text(judge):
    suite = """
        import pytest
        from solution import double
        @pytest.fixture
        def broken(): raise OSError("secret")
        def test_broken(broken): assert double(1) == 2
        def test_fine(): assert double(1) == 2
    """
    result = judge(suite, DOUBLE)
    assert (result.status, result.score) == (3, None)
    assert 'in the check "broken", this check itself failed (OSError)' in result.json["message"]
    assert "secret" not in result.out


def test_a_test_that_is_switched_off_has_no_points_and_a_late_skip_earns_none(judge):
    suite = """
        import pytest
        from solution import double
        @pytest.mark.skip
        def test_off(): pass
        @pytest.mark.xfail
        def test_known(): assert False
        def test_late():
            if double(2) != 4: pytest.skip()
        def test_fine(): assert double(1) == 2
    """
    result = judge(suite, "def double(n): return 2\n", reference=DOUBLE)
    assert (result.outcomes, result.score) == ({"late": "skipped", "fine": "passed"}, 5)


def test_a_test_that_always_hangs_is_stopped_and_gives_no_score(judge, way):
    suite = """
        from solution import double
        def test_fine(): assert double(1) == 2
        def test_hangs():
            while True: pass
    """
    result = judge(suite, DOUBLE, yaml="limits: {cpu_seconds: 0.1, total_seconds: 0.3}")
    assert (result.status, result.score) == (3, None)
    assert '"hangs"' in result.json["message"] and "`total_seconds`" in result.json["message"]


def test_helpers_data_conftest_seeds_and_the_reference(tmp_path, grade):
    suite = """
        from pathlib import Path
        from cases import SMALL
        from nim import double
        from grader.judge import reference, seeded
        def test_all(extra):
            print("noise")
            stored = int(Path(__file__).with_name("n.txt").read_text())
            for n in [*SMALL, extra, stored, seeded("n").randrange(100)]:
                assert double(n) == reference().double(n)
    """
    course = make_course(tmp_path / "course", suite, DOUBLE, "file: nim.py", file="nim.py")
    write(course / "solutions/task/cases.py", "SMALL = [1]")
    write(course / "solutions/task/n.txt", "5")
    write(
        course / "solutions/task/conftest.py",
        "import pytest\n@pytest.fixture\ndef extra(): return 7",
    )
    before = sorted(course.rglob("*"))
    assert grade("task", DOUBLE, "--course", course).score == 10
    assert grade("task", "def double(n):\n    return 2\n", "--course", course).score == 0
    assert sorted(course.rglob("*")) == before


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ("def test_a(:\n", "test_task.py:1: the suite does not load. SyntaxError"),
        ("\nimport nothing_here\n", "test_task.py:2: the suite does not load. ModuleNotFound"),
        ("import sys\nsys.exit(4)\n", "test_task.py:2: the suite does not load. SystemExit"),
        ("from .solution import double\ndef test_a(): pass\n", "suite"),
    ],
)
def test_a_broken_suite_is_an_invalid_course(judge, suite, words):
    result = judge(suite, DOUBLE)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


@pytest.mark.parametrize(
    "conftest",
    [
        "import sys\nsys.exit(4)\n",
        "\nimport nothing_here\n",
        "def pytest_collection_modifyitems(items):\n    raise RuntimeError\n",
    ],
)
def test_a_broken_conftest_is_named_with_its_line(judge, tmp_path, conftest):
    write(tmp_path / "course/solutions/task/conftest.py", conftest)
    result = judge("def test_a(): pass\n", DOUBLE)
    assert (result.status, result.out) == (2, "")
    assert "conftest.py:2: the suite does not load" in result.err


def test_a_conftests_hooks_run_around_the_tests(judge, tmp_path):
    ended = tmp_path / "ended"
    conftest = f"""
        import os, pytest
        @pytest.hookimpl(wrapper=True)
        def pytest_runtestloop(session):
            os.environ["TWO"] = "2"
            return (yield)
        def pytest_sessionfinish():
            open({str(ended)!r}, "w").close()
    """
    write(tmp_path / "course/solutions/task/conftest.py", conftest)
    test = "def test_a(): assert double(1) == int(os.environ['TWO'])"
    assert judge(f"import os\nfrom solution import double\n{test}", DOUBLE).score == 10
    assert ended.exists()


def test_a_call_while_the_suite_is_imported_gives_no_score(judge):
    result = judge("from solution import double\nx = double(1)\n", DOUBLE)
    assert (result.status, result.score) == (3, None)
    assert "Move that into a test or a fixture" in result.json["message"]


@pytest.mark.parametrize(
    "env", [{"PYTEST_ADDOPTS": "-k nothing"}, {"PYTEST_PLUGINS": "absent"}, {"PYTHONOPTIMIZE": "1"}]
)
def test_the_callers_settings_change_no_score(env):
    wrong = "solutions/exercise-03/wrong/no-move-when-lost.py"
    assert run(3, wrong, "--format", "json", env=env).score == 8.5
