"""A student loses points only after the reference has had full marks under the same conditions."""

import pytest
from support import make_course, run, write

SUITE = """
    import os
    from solution import double
    def test_small():
        open(os.environ["RUNS"], "a").write("x")
        assert double(1) == 2
    def test_large(): assert double(9) == 18
"""
DOUBLE = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    return 2\n"


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """Return a function that grades a program, and returns its score and how often the suite
    ran.
    """
    monkeypatch.setenv("RUNS", str(log := tmp_path / "runs"))
    course = make_course(tmp_path / "course", SUITE, DOUBLE)
    write(course / "solutions/task/practice.py", "def calls(): return []\n")

    def runs(source, *options):
        log.write_text("")
        file = write(tmp_path / "solution.py", source)
        result = run("task", file, "--course", course, "--format", "json", *options)
        return result.score, len(log.read_text())

    runs.course = course
    return runs


def test_the_reference_is_run_once_and_only_when_points_are_lost(runs):
    assert (runs(DOUBLE), runs("def (")) == ((10, 1), (0, 0))
    assert (runs(WRONG), runs(WRONG)) == ((5, 2), (5, 1))


@pytest.mark.parametrize(
    ("file", "addition"),
    [
        ("solutions/task/test_task.py", "# More.\n"),
        ("solutions/task/solution.py", "# More.\n"),
        ("solutions/task/table.csv", "1,2\n"),
        ("exercises/task/exercise.yaml", "limits: {cpu_seconds: 1}\n"),
    ],
)
def test_it_is_run_again_after_any_change(runs, file, addition):
    assert (runs(WRONG), runs(WRONG, "--seed", 1)) == ((5, 2), (5, 2))
    with open(runs.course / file, "a") as changed:
        changed.write(addition)
    assert runs(WRONG) == (5, 2)


def test_without_a_cache_it_is_run_each_time(runs, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write(tmp_path / "a-file", "")))
    assert [runs(WRONG), runs(WRONG)] == [(5, 2), (5, 2)]


@pytest.mark.parametrize(
    ("on_large", "limits", "words"),
    [
        ("return 0", "{}", 'in the check "large", it gave a wrong answer. A test is wrong'),
        ("while True: pass", "{cpu_seconds: 0.2}", "Raise `cpu_seconds`"),
        ("__import__('time').sleep(9)", "{wait_seconds: 0.2}", "Raise `wait_seconds`"),
        ("bytes(10**9)", "{memory_mb: 128}", "Raise `memory_mb`"),
        ("(", "{}", "solution.py cannot be run"),
    ],
)
def test_what_the_reference_loses_is_no_students_loss(runs, on_large, limits, words):
    reference = f"def double(n):\n    if n == 9:\n        {on_large}\n    return 2 * n\n"
    make_course(runs.course, SUITE, reference, f"limits: {limits}")
    for _ in range(2):  # A failure is not remembered as a success.
        file = write(runs.course.parent / "solution.py", WRONG)
        result = run("task", file, "--course", runs.course, "--format", "json")
        assert (result.status, result.score) == (3, None)
        assert words in result.json["message"]
    assert runs(DOUBLE)[0] == 10
