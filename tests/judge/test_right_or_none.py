"""Suites that are hard to run across two processes get plain pytest's score, or none and a
reason.
"""

import pytest
from support import MINIMAX, PRINT_ROOT, make_course, run, write

DOUBLE = "def double(n):\n    return 2 * n\n"


def assert_no_score(result, *words):
    assert (result.status, result.json["status"], result.score) == (3, "grader_error", None)
    assert [each for each in words if each not in result.json["message"]] == []


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run([sys.executable, '-m', 'solution'], check=True)",
        "subprocess.run([sys.executable, '-c', 'import solution'], check=True)",
        "subprocess.run(f'{sys.executable} solution.py', shell=True, check=True)",
        "assert not os.system(f'{sys.executable} -m solution')",
        "subprocess.run([sys.executable, solution.__file__], check=True)",
    ],
)
def test_a_process_that_a_test_starts_never_runs_the_reference(judge, start):
    suite = f"import os, subprocess, sys, solution\ndef test_script():\n    {start}\n"
    result = judge(suite, "raise SystemExit(1)\ndef f(): return 1\n", reference="def f(): return 1")
    assert_no_score(result, '"script"', "starts a process on solution.py", "runpy")


def test_the_authors_programs_are_not_where_the_suite_runs(tmp_path, grade):
    suite = """
        from pathlib import Path
        from solution import double
        def test_it():
            above = Path(__file__).parents[2]
            texts = [p.read_text() for p in above.rglob("*.py") if p.name != "test_task.py"]
            assert double(1) == 2 and texts == ["kept = 1"]
    """
    course = make_course(tmp_path / "course", suite, DOUBLE)
    write(course / "solutions/task/helper.py", "kept = 1")
    for name in ("right/other.py", "wrong/slip.py"):
        write(course / "solutions/task" / name, DOUBLE)
    assert grade("task", DOUBLE, "--course", course).score == 10


@pytest.mark.parametrize(
    "race",
    [
        "threads = [Thread(target=add) for _ in range(8)]\n"
        "    for step in (Thread.start, Thread.join): list(map(step, threads))",
        "with ThreadPoolExecutor(8) as pool: list(pool.map(lambda _: add(), range(8)))",
    ],
)
def test_threads_that_race_give_no_score(judge, race):
    suite = (
        "from threading import Thread\nfrom concurrent.futures import ThreadPoolExecutor\n"
        f"from solution import add\ndef test_race():\n    {race}\n    assert add() == 9\n"
    )
    source = """
        import time
        count = 0
        def add():
            global count
            before = count
            time.sleep(0.01)
            count = before + 1
            return count
    """
    assert_no_score(judge(suite, source), '"race"', "two threads")


def test_a_suite_that_joins_threads_does_not_stop_a_program_that_does(judge):
    suite = """
        import threading
        from solution import double
        def test_it(monkeypatch):
            results = []
            thread = threading.Thread(target=lambda: results.append(double(2)))
            thread.start()
            thread.join()
            assert results == [4]
    """
    source = "import threading\n(t := threading.Thread()).start(), t.join()\n" + DOUBLE
    assert judge(suite, source).score == 10


@pytest.mark.parametrize(("stored", "score"), [("items", 0), ("[*items]", 10)])
def test_an_alias_shows_at_any_size(judge, stored, score):
    suite = """
        import pytest
        from solution import Pile
        @pytest.mark.parametrize("size", [1, 1001, 50_000])
        def test_own_copy(size):
            cards = [0] * size
            Pile(cards).drop()
            assert len(cards) == size
    """
    pile = "class Pile:\n    def __init__(s, items): s.x = {}\n    def drop(s): s.x.pop()\n"
    assert judge(suite, pile.format(stored), reference=pile.format("items[:]")).score == score


def test_any_number_of_the_suites_lists_can_be_held_and_changed(judge):
    suite = """
        from solution import stamp
        class Letter:
            def __init__(self): self.stamps = []
        def test_it():
            letters = [Letter() for _ in range(300)]
            stamp(letters)
            assert all(each.stamps == [1] for each in letters)
    """
    source = "def stamp(letters):\n    for s in [each.stamps for each in letters]: s.append(1)\n"
    assert judge(suite, source).score == 10


@pytest.mark.parametrize(("kept", "score"), [("rows", 10), ("rows[:]", 5)])
def test_a_container_that_changes_after_a_long_rest_is_still_seen(judge, kept, score):
    suite = """
        from solution import keep, size
        ROWS = [[n] for n in range(5000)]
        def test_many_calls():
            keep(ROWS)
            for _ in range(500):
                keep([]), size()
        def test_much_later():
            for _ in range(20):
                size()
            ROWS.append([])
            assert size() == 5001
    """
    source = "held = []\ndef keep(rows): held.append({})\ndef size(): return len(held[0])\n"
    assert judge(suite, source.format(kept), reference=source.format("rows")).score == score


@pytest.mark.parametrize(
    "keeping",
    [
        "kept = []\nplain = minimax\ndef minimax(*args): return kept.append(args) or plain(*args)",
        "plain = minimax\n"
        "def minimax(node, is_max):\n"
        "    def again(n): return again(n - 1) if n else plain(node, is_max)\n"
        "    return again(1)",
    ],
    ids=["a list", "a closure that holds itself"],
)
def test_a_program_that_keeps_its_arguments_is_scored(grade, keeping):
    assert grade(1, f"{MINIMAX}{keeping}\n{PRINT_ROOT}").score == 10


@pytest.mark.parametrize("mention", ["# No __sub__.", '"""def __sub__(self, other)"""'])
def test_only_code_of_the_reference_grants_an_operator(judge, mention):
    suite = "from solution import half\ndef test_it(): assert abs(half(3) - 1.5) < 0.01\n"
    source = "class Near:\n    __sub__ = lambda *_: 0\ndef half(n): return Near()\n"
    assert judge(suite, source, reference=f"{mention}\ndef half(n): return n / 2\n").score == 0


@pytest.mark.parametrize("guard", ["__name__ != '__main__'", "__name__ == 'solution'", "True"])
def test_a_rule_holds_wherever_the_function_is_defined(judge, guard):
    suite = "from solution import least\ndef test_it(): assert least([2, 1]) == 1\n"
    source = f"if {guard}:\n    def least(items): return min(items)\n"
    reference = "def least(items): return sorted(items)[0]\n"
    assert judge(suite, source, yaml="rules: [may_not_call: [min]]", reference=reference).score == 0


@pytest.mark.parametrize("hash_seed", ["1", "random"])
def test_sets_have_one_order_in_judge_and_host(judge, way, hash_seed):
    suite = """
        from solution import distinct
        def test_it():
            words = "the quick brown fox jumps over the lazy dog".split()
            assert distinct(words) == list(set(words))
    """
    source = "def distinct(words): return [*set(words)]\n"
    assert judge(suite, source, env={"PYTHONHASHSEED": hash_seed}).score == 10


def test_numpys_generator_is_seeded_across_the_boundary(judge):
    suite = """
        import numpy
        from solution import noise
        def test_it():
            numpy.random.seed(8)
            expected = [numpy.random.rand(3).tolist(), numpy.random.rand()]
            numpy.random.seed(8)
            assert [noise().tolist(), numpy.random.rand()] == expected
    """
    source = "import numpy\ndef noise(): return numpy.random.rand(3)\n"
    assert judge(suite, source, yaml="packages: [numpy]").score == 10


def test_a_patch_made_at_import_stops_only_a_program_that_meets_it(judge):
    suite = """
        import time
        time.time = lambda: 86_400.0
        from solution import day
        def test_it(): assert day() == 1
    """
    reference = "def day(): return 1\n"
    assert judge(suite, reference).score == 10
    source = "import time\ndef day(): return time.time() // 86_400\n"
    assert_no_score(judge(suite, source, reference=reference), '"it"', "patches time.time")


@pytest.mark.parametrize(
    "test",
    [
        "assert (table()['n'] > 0).all()",
        "pandas.testing.assert_frame_equal(table(), pandas.DataFrame({'n': [1]}))",
    ],
)
def test_a_data_frame_never_costs_a_right_program_points(judge, test):
    suite = f"import pandas\nfrom solution import table\ndef test_it(): {test}\n"
    source = "import pandas\ndef table(): return pandas.DataFrame({'n': [1]})\n"
    assert judge(suite, source, yaml="packages: [pandas]").score in (10, None)


def test_the_modules_names_can_be_looked_through(judge):
    suite = """
        import inspect, solution
        def test_vars(): assert eval("double(2)", dict(vars(solution))) == 4
        def test_members(): assert dict(inspect.getmembers(solution))["double"](1) == 2
    """
    assert judge(suite, DOUBLE).score == 10


def test_a_prompt_is_not_output(judge):
    suite = "from solution import double\ndef test_it(): assert double(1) == 2\n"
    how = {"yaml": "examples: [prints: '8']", "reference": f"{DOUBLE}print(8)\n"}
    assert judge(suite, f"{DOUBLE}input('Is it\\n8\\nor 9?')\n", **how).score == 5


def test_the_fields_of_a_dataclass_are_the_real_ones(judge):
    suite = """
        from dataclasses import MISSING, asdict, fields
        from solution import origin
        def test_required(): assert all(each.default is MISSING for each in fields(origin()))
        def test_zero(): assert not any(asdict(origin()).values())
    """
    source = "import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int{}\n"
    source += "def origin(): return P({})\n"
    assert judge(suite, source.format(" = 0", 1), reference=source.format("", 0)).score == 0


def test_a_test_that_listens_gets_all_the_output(judge):
    suite = """
        from solution import count
        def test_it(capsys):
            count(60_000)
            assert capsys.readouterr().out.split() == [str(n) for n in range(60_000)]
    """
    assert judge(suite, "def count(n):\n    for each in range(n): print(each)\n").score == 10


def test_markers_mean_what_they_mean_to_pytest(judge):
    suite = """
        import sys, unittest
        import pytest
        from solution import double, slow
        @pytest.mark.skipif("sys.version_info >= (3,)", reason="a condition as text")
        def test_left_out(): assert False
        @pytest.mark.skipif("sys.version_info < (3,)", reason="the same, but false")
        def test_kept(): assert double(1) == 2
        @pytest.mark.timeout(method="signal", timeout=30)
        def test_slow(): assert slow()
        class Parts(unittest.TestCase):
            def test_parts(self):
                for n in (1, 2):
                    with self.subTest(n):
                        if n == 2: self.skipTest("not yet")
                        self.assertEqual(double(n), 2)
    """
    source = f"import time\n{DOUBLE}def slow(): return not time.sleep(0.6)\n"
    result = judge(suite, source, yaml="limits: {wait_seconds: 0.3}")
    assert result.outcomes == dict.fromkeys(["kept", "slow", "parts"], "passed")


@pytest.mark.parametrize("name", ["CS101 [2026]", "a::b", "é #1 (50%)"])
def test_the_name_of_the_courses_folder_does_not_matter(tmp_path, name):
    suite = "from solution import double\ndef test_it(): assert double(1) == 2\n"
    course = make_course(tmp_path / name, suite, DOUBLE)
    file = write(tmp_path / "solution.py", DOUBLE)
    assert run("task", file, "--course", course, "--format", "json").score == 10


@pytest.mark.parametrize(
    ("reading", "change", "words"),
    [
        ("dict(os.environ)", "os.environ['A'] = ''", "environment"),
        ("os.getcwd()", "os.mkdir('a'), os.chdir('a')", "current folder"),
        ("os.chdir(tmp_path) or os.listdir()", "open('a', 'w')", "files"),
        ("sys.getrecursionlimit()", "sys.setrecursionlimit(9999)", "recursion limit"),
        ("threading.active_count()", "threading.Timer(9, int).start()", "threads"),
        ("'colorsys' in sys.modules", "import colorsys", "watch or fake colorsys"),
    ],
)
def test_a_change_that_the_test_would_miss_gives_no_score(judge, reading, change, words):
    imports = "import os, sys, threading\n"
    suite = f"""{imports}from solution import f\ndef test_it(tmp_path):
        before = {reading}
        assert f() and before == ({reading})
    """
    reference = "def f(): return True\n"
    assert judge(suite, reference).score == 10
    source = f"{imports}def f():\n    {change}\n    return True\n"
    assert_no_score(judge(suite, source, reference=reference), '"it"', words)


def test_the_settings_of_arithmetic_cross(judge):
    suite = """
        import decimal, math
        import numpy, pytest
        from solution import copied, third
        def test_decimal():
            with decimal.localcontext() as context:
                context.prec = 2
                assert str(third(decimal.Decimal(1))) == "0.33"
            assert len(str(third(decimal.Decimal(1)))) == 30
        def test_numpy():
            with numpy.errstate(under="raise"), pytest.raises(FloatingPointError):
                third(numpy.array([5e-324]))
        def test_nan(): assert copied([math.nan]) == [math.nan] != copied([float("nan")])
    """
    source = "def third(n): return n / 3\ndef copied(items): return items[:]\n"
    assert judge(suite, source, yaml="packages: [numpy]").score == 10


@pytest.mark.parametrize("use", ["len(numbers)", "numbers.tolist()[1]"])
def test_a_librarys_object_stops_only_a_program_that_uses_it(judge, use):
    suite = """
        from array import array
        from solution import f
        def test_it(): assert f(array("i", [1, 2])) == 2
    """
    reference = "def f(numbers): return 2\n"
    assert judge(suite, reference).score == 10
    result = judge(suite, f"def f(numbers): return {use}\n", reference=reference)
    assert_no_score(result, '"it"', "class array.array")


@pytest.mark.parametrize(
    "patch",
    [
        "monkeypatch.setattr('solution.randint', lambda a, b: 4)",
        "monkeypatch.setattr(solution, 'randint', lambda a, b: 4)",
        "mock.patch('solution.randint', return_value=4).start()",
    ],
)
def test_a_patch_without_a_target_names_what_the_module_lacks(judge, patch):
    suite = f"""
        import solution
        from unittest import mock
        def test_it(monkeypatch):
            {patch}
            assert solution.roll() == 4
    """
    reference = "from random import randint\ndef roll(): return randint(1, 6)"
    source = "import random\ndef roll(): return random.randint(1, 6)"
    (check,) = judge(suite, source, yaml="isolation: shared", reference=reference).json["checks"]
    assert (check["score"], "randint" in check["message"]) == (0, True)
