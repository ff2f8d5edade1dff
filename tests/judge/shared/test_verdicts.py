"""The outcome, the message and the points for each way of failing a test in a shared host."""

from fractions import Fraction

import pytest
from support import as_author, make_course, write

from grader.causes import Cause
from grader.judge.checks.shared_failures import _work_cause
from grader.judge.checks.shared_tests import parse_share

SUITE = """
    import pytest, solution, threading
    from grader.judge import Counted
    from solution import count, do
    def test_right(): assert (do("one"), count()) == (1, 1)
    def test_same_host(): assert count() == 2
    @pytest.mark.fresh_host
    def test_fresh_host(): assert count() == 1
    def test_wrong(): assert do("one") == 2
    def test_a_failure_keeps_the_host(): assert count() == 2
    def test_raises(): do("raises")
    def test_unusable(): do("one")[0]
    def test_missing(): assert solution.LIMIT == 3
    def test_skips(): pytest.skip()
    def test_work():
        do("reads", counted := Counted({1: 1, 2: 2}))
        counted.at_most(leaves=1)
    def test_leaves_a_thread():
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        assert False
    def test_that_ends_the_host(): assert count() == 1
    def test_exits(): do("exits")
    def test_loops(): do("loops")
    @pytest.mark.timeout(5)
    def test_has_its_own_time(): do("slow")
    @pytest.mark.parametrize("case", do("cases"))
    def test_cases(case): pass
"""
REFERENCE = "LIMIT = 3\ndef count(): pass\ndef do(what): return [1, 2]\n"
SOURCE = """\
import itertools, os, time
count = itertools.count(1).__next__
def do(what, counted=None):
    if what == "raises": undefined
    if what == "exits": os._exit(0)
    if what == "reads": counted(1), counted(2)
    if what == "cases": return [1]
    end = time.process_time() + 0.6
    while what == "loops" or (what == "slow" and time.process_time() < end): pass
    return 1
"""
WRONG, PASSED = "Your code gave a wrong answer.", ("passed", "")
VERDICTS = {
    "right": PASSED,
    "same host": PASSED,
    "fresh host": PASSED,
    "wrong": ("failed", WRONG),
    "a failure keeps the host": PASSED,
    "raises": ("error", "Your code raised NameError at line 4."),
    "unusable": ("failed", "TypeError"),
    "missing": ("error", "Your code does not define LIMIT."),
    "skips": ("skipped", ""),
    "work": ("failed", "you read 2 leaves; 1 is enough"),
    "leaves a thread": ("failed", WRONG),
    "that ends the host": PASSED,
    "exits": ("error", "Your code ended the Python process"),
    "loops": ("timeout", "0.4 s"),
    "has its own time": PASSED,
    "cases (case 1)": PASSED,
    "cases (case 2)": ("skipped", ""),
}
SHARED = "isolation: shared\n"


def test_each_way_of_failing(judge_as_author):
    yaml = f"{SHARED}points: {len(VERDICTS)}\nlimits: {{cpu_seconds: 0.4}}"
    result = judge_as_author(SUITE, SOURCE, yaml, REFERENCE)
    assert result.outcomes == {name: outcome for name, (outcome, _) in VERDICTS.items()}
    for name, (_, words) in VERDICTS.items():
        assert words in result.message(name), name
    assert result.score == list(VERDICTS.values()).count(PASSED)


def test_a_file_that_cannot_be_collected_costs_only_its_own_tests(tmp_path):
    suite = "from solution import f\ndef test_fine(): assert f(0) == 1"
    yaml = f"{SHARED}limits: {{cpu_seconds: 0.3, total_seconds: 2}}"
    course = make_course(tmp_path / "course", suite, "def f(n): return 1", yaml)
    for number, name in enumerate(["raises", "exits"], start=1):
        early = f"from solution import f\nf({number})\ndef test_{name}(): pass"
        write(course / f"solutions/task/test_{name}.py", early)
    source = "import os\ndef f(n): return os._exit(0) if n == 2 else 1 // (1 - n)"
    result = as_author(course, write(tmp_path / "solution.py", source))
    assert result.outcomes == {"exits": "error", "raises": "error", "fine": "passed"}
    assert "ZeroDivisionError at line 2" in result.message("raises")
    assert "ended the Python process" in result.message("exits")


def test_a_students_helpers_and_data_are_there_and_what_would_steer_pytest_is_not(tmp_path):
    suite = """
        import os
        from solution import f
        def test_f(): assert f() == "data"
        def test_files(): assert not {"conftest.py", "__init__.py"} & set(os.listdir())
    """
    course = make_course(tmp_path / "course", suite, "def f(): return 'data'", SHARED)
    files = {"solution.py": "import helper\ndef f(): return helper.read()", "notes.txt": "data"}
    files |= {"helper.py": "read = open('notes.txt').read", "conftest.py": "", "__init__.py": ""}
    for name, text in files.items():
        write(tmp_path / "work" / name, text)
    assert as_author(course, tmp_path / "work").outcomes == {"f": "passed", "files": "passed"}


def test_collecting_gets_a_quarter_of_the_total_time(judge_as_author):
    suite = "from solution import f\nf()\ndef test_it(): pass"
    slow = "import time\ndef f():\n    while time.process_time() < 0.6: pass"
    yaml = f"{SHARED}limits: {{cpu_seconds: 0.3, total_seconds: 8}}"
    assert judge_as_author(suite, slow, yaml, "f = int").score == 10


def test_hidden_tests_get_the_seed(shared):
    suite = """
        import random, solution
        FIRST = random.random()
        def test_it(): assert (FIRST, solution.x) == (random.Random(7).random(), 1)
    """
    assert shared(suite, "x = 1", "--seed", 7).score == 10


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ("import no_such_thing", "put it in"),
        ("1 / 0", "test_task.py: the suite does not load."),
        ("while True: pass", "test_task.py: the suite does not load, since it"),
        ("import pytest\n@pytest.mark.weight(-1)\ndef test_a(): pass", "weight"),
    ],
)
def test_a_suite_that_does_not_load_is_named_and_gives_no_score(shared, suite, words):
    result = shared(suite, "x = 1", yaml="limits: {cpu_seconds: 0.3, total_seconds: 1}")
    assert (result.status, words in result.words) == (2, True)
    assert ("pip install" in result.words) == ("no_such_thing" in suite)


def test_checks_after_the_total_time_is_spent_are_lost(judge_as_author):
    suite = "from solution import f\n" + "".join(f"def test_{n}(): f({n})\n" for n in range(3))
    yaml = f"{SHARED}limits: {{cpu_seconds: 0.5, total_seconds: 0.5}}"
    result = judge_as_author(suite, "def f(n):\n    while n == 1: pass", yaml, "f = abs")
    assert list(result.outcomes.values()) == ["passed", "timeout", "skipped"]


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("1/4", Fraction(1, 4)),
        ("0", 0),
        ("1", 1),
        ("7/2", 1),
        ("1/0", 1),
        *((text, None) for text in (None, "", "-1", "1/-2", "1/x", "0.5", "٣")),
    ],
)
def test_a_host_can_claim_no_more_than_all_of_a_check_and_no_less_than_none(text, share):
    assert parse_share(text) == share


@pytest.mark.parametrize(
    ("kind", "amount", "limit", "is_believed"),
    [
        ("too-many-leaves", 1, 0, True),
        ("too-many-reads", 10**9 - 1, 2.5, True),
        ("too-many-reads", 10**9, 2, False),
        ("too-many-reads", 2, 2, False),
        ("too-many-reads", 2, -1, False),
        ("cpu", 3, 2, False),
    ],
)
def test_a_count_of_work_is_shown_only_if_it_could_be_one(kind, amount, limit, is_believed):
    cause = _work_cause({"kind": kind, "amount": amount, "limit": limit})
    assert cause == (Cause(kind, amount=amount, limit=limit) if is_believed else None)
