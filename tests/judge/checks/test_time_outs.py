"""Every check gets its full time limit, and a student is told of the first timeout at once."""

import pytest
from support import make_course, write

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.submissions.intake import from_path
from grader.feedback.grading import Grade
from grader.judge.entry import Judge
from grader.results import Result, TimeOut

LIMITS = "limits: {cpu_seconds: 0.25}\n"
SUITE = """
    from solution import first, second
    def test_a(): assert first(1) == 1
    def test_b(): assert first(2) == 2
    def test_c(): assert first(3) == 3
    def test_d(): assert second(1) == 1
"""
RIGHT = "def first(n):\n    return n\ndef second(n):\n    return n\n"
PROGRAM = """
    import time
    def spin(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end: pass
    def first(n):
        spin({}[n - 1])
        return n
    def second(n):
        spin(0.05)
        return n
"""


@pytest.mark.parametrize("key", ["", "quick_timeouts: true"])
def test_every_check_has_all_its_time(judge, key):
    result = judge(SUITE, PROGRAM.format([99, 0.1, 0.1]), yaml=LIMITS + key, reference=RIGHT)
    assert list(result.outcomes.values()) == ["timeout", "passed", "passed", "passed"]


def test_a_table_that_a_slow_top_level_statement_fills_still_gets_its_time(judge):
    lazy = """
        import time
        table = []
        def first(n):
            end = time.process_time() + 0.5
            while not table and time.process_time() < end: pass
            table.append(n)
            return n
        second = first
        first(0)
    """
    result = judge(SUITE, lazy, yaml=LIMITS, reference=RIGHT)
    assert set(result.outcomes.values()) == {"passed"}


def test_the_better_score_counts_when_a_slow_load_is_retried(judge):
    worse_with_more_time = """
        import time
        table = {1: 1, 2: 2, 3: 3}
        def first(n): return table[n]
        def second(n): return 0
        def spoil():
            end = time.process_time() + 0.5
            while time.process_time() < end: pass
            del table[2]
        spoil()
    """
    assert judge(SUITE, worse_with_more_time, yaml=LIMITS, reference=RIGHT).score == 7.5


SHORT = "limits: {cpu_seconds: 0.1}\n"
EXAMPLE = "examples: [{call: first(7), returns: 7}]"
LOOP = "def first(n):\n    while True: pass\ndef second(n): return n\n"


@pytest.mark.parametrize(
    ("yaml", "source", "named"),
    [
        (EXAMPLE, LOOP, "first(7)"),
        ("", LOOP, 'the check "a"'),
        ("", RIGHT + "while True: pass", "solution.py, line 5"),
    ],
)
def test_the_first_time_out_is_told_once_and_names_only_what_is_public(judge, yaml, source, named):
    result = judge(SUITE, source, yaml=SHORT + yaml, reference=RIGHT, format="text")
    (notice,) = [line for line in result.err.splitlines() if named in line]
    assert "first(1)" not in result.err
    assert len(result.err.split(notice)) == 2
    assert judge(SUITE, source, yaml=SHORT + yaml, reference=RIGHT).err == ""


def test_a_time_out_is_told_before_the_next_check_ends(tmp_path):
    ran, told = tmp_path / "ran", []
    suite = f"""
        from pathlib import Path
        from solution import first
        def test_a(): first(1)
        def test_b():
            try: first(2)
            finally: Path({str(ran)!r}).touch()
    """
    course = make_course(tmp_path / "course", suite, RIGHT, "limits: {cpu_seconds: 0.5}")
    exercise = Exercise.load(course, "task")
    submission = from_path(write(tmp_path / "solution.py", LOOP), exercise, Course(course))
    with Judge(exercise) as judge:
        judge.run(Grade(submission), lambda news: told.append((type(news), ran.exists())))
    assert told == [(TimeOut, False), (Result, True)]


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_a_load_that_only_the_suite_asks_for_is_not_charged(judge, isolation):
    suite = """
        import pytest
        from solution import first
        @pytest.mark.fresh_host
        @pytest.mark.parametrize("n", range(8))
        def test_it(n): assert first(n) == n
    """
    slow = f"import time\nwhile time.process_time() < 0.15: pass\n{RIGHT}"
    yaml = f"isolation: {isolation}\nlimits: {{cpu_seconds: 0.5, total_seconds: 1}}"
    assert judge(suite, slow, yaml=yaml, reference=RIGHT).score == 10
