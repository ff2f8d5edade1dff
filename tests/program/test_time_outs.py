"""`quick_timeouts` saves time on a function that never answers, and changes no other score."""

import pytest

LIMITS = "limits: {cpu_seconds: 1}\n"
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
        spin(0.2)
        return n
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seconds", "outcomes"),
    [
        ([99, 99, 99], "timeout timeout timeout passed"),
        ([99, 0.3, 0], "timeout passed passed passed"),
        ([0, 99, 0.3], "passed timeout passed passed"),
        ([0.6, 0.3, 0.3], "passed passed passed passed"),
    ],
)
def test_only_a_function_that_never_answers_is_hurried(judge, seconds, outcomes):
    result = judge(
        SUITE, PROGRAM.format(seconds), yaml=f"{LIMITS}quick_timeouts: true", reference=RIGHT
    )
    assert list(result.outcomes.values()) == outcomes.split()
    told = [each["message"] for each in result.json["checks"]]
    assert sum("after 0.025 s" in each for each in told) == 2 * (seconds == [99] * 3)


def test_without_the_key_every_check_has_all_its_time(judge):
    result = judge(SUITE, PROGRAM.format([99, 0.3, 0.3]), yaml=LIMITS, reference=RIGHT)
    assert list(result.outcomes.values()) == ["timeout", "passed", "passed", "passed"]


@pytest.mark.slow
def test_a_table_that_a_slow_top_level_statement_fills_still_gets_its_time(judge):
    lazy = """
        import time
        table = []
        def first(n):
            end = time.process_time() + 1.5
            while not table and time.process_time() < end: pass
            table.append(n)
            return n
        second = first
        first(0)
    """
    result = judge(SUITE, lazy, yaml=f"{LIMITS}quick_timeouts: true", reference=RIGHT)
    assert set(result.outcomes.values()) == {"passed"}


def test_of_a_short_and_a_patient_try_the_better_counts(judge):
    spoilt_with_patience = """
        import time
        table = {1: 1, 2: 2, 3: 3}
        def first(n): return table[n]
        def second(n): return 0
        def spoil():
            end = time.process_time() + 1.5
            while time.process_time() < end: pass
            del table[2]
        spoil()
    """
    assert judge(SUITE, spoilt_with_patience, yaml=LIMITS, reference=RIGHT).score == 7.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "is_quick", "tries"),
    [
        ("while True: pass", True, 1),
        ("while True: pass", False, 2),
        ("while not table: pass", True, 2),
        ("while n != 2: pass", True, 2),
    ],
)
def test_a_loop_that_the_file_calls_gets_patience_only_if_that_could_help(
    judge_as_author, tmp_path, body, is_quick, tries
):
    suite = f"""
        from solution import first
        def test_a(): assert first(2) == 2
        def test_b():
            with open({str(tmp_path / "tries")!r}, "a") as file: file.write("x")
            assert first(1) == 1
    """
    source = f"table = []\ndef first(n):\n    {body}\nprint(first(1))"
    yaml = f"limits: {{cpu_seconds: 0.1, total_seconds: 0.8}}\nquick_timeouts: {is_quick}"
    assert judge_as_author(suite, source, yaml=yaml, reference=RIGHT).score == 0
    assert (tmp_path / "tries").read_text() == "x" * tries
