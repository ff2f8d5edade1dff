"""Accidents in a student's code: stubs, syntax errors, stray statements, crashes and noise."""

import pytest
from support import BEST_MOVE, MINIMAX, PRINT_ROOT, QUICK_LIMITS, ROOT, make_course, run, write

from grader.course.catalogue import Course

DOUBLE = "def double(n):\n    return 2 * n\n"
THREE_CHECKS = """
    from solution import double
    def test_one(): assert double(1) == 2
    def test_two(): assert double(2) == 4
    def test_three(): assert double(3) == 6
"""


@pytest.fixture(scope="module")
def grade_double(grade_path, tmp_path_factory):
    """Return a function that grades source text on THREE_CHECKS, by default with short limits."""
    courses = {}

    def grade_double(source, limits=QUICK_LIMITS):
        if limits not in courses:
            folder = tmp_path_factory.mktemp("course")
            courses[limits] = Course(make_course(folder, THREE_CHECKS, DOUBLE, limits))
        file = write(tmp_path_factory.mktemp("work") / "solution.py", source)
        return grade_path(file, "task", courses[limits])

    return grade_double


@pytest.mark.parametrize(
    "source",
    [
        (ROOT / "exercises/exercise-03/solution.py").read_text(),
        "def best_move(sticks):\n    # later\n",
        "def best_move(sticks):  # later",
        "def best_move(\n    sticks,\n):\n    # later\n\nprint(best_move(6))\n",
        "def best_move(sticks):\n    pass\n",
        "def best_move(sticks):\n    ...\n",
        'def best_move(sticks):\n    """Later."""\n',
        "# I will do this tomorrow\n",
    ],
)
def test_unwritten_work_is_not_started(grade_source, source):
    result = grade_source(source)
    assert (result.status, result.json["status"], result.score) == (1, "not_started", 0)
    assert "best_move(sticks)" in result.json["message"]
    assert "To begin" in result.json["message"]


@pytest.mark.parametrize(
    ("answer", "expected"), [(-1, ("not_started", 0)), (2, ("graded", 3.3333))]
)
def test_a_starter_with_code_is_not_started_unless_a_check_passes(
    tmp_path, grade, answer, expected
):
    starter = f"def double(n):\n    return {answer}\n"
    course = make_course(tmp_path / "course", THREE_CHECKS, DOUBLE, starter=starter)
    result = grade("task", starter, "--course", course)
    assert (result.json["status"], result.score) == expected


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("def best_move(sticks)\n    return 1\n", 1, "colon is missing"),
        ("def best_move(sticks):\n    print(“hi”)\n", 2, "curly quote"),
        ("def best_move(sticks):\n\xa0\xa0\xa0\xa0return 1\n", 2, "no-break space"),
        ("def best_move(sticks):\n        x = 1\n\treturn x\n", 3, "tabs and spaces"),
        ("def best_move(sticks):\n    x = 1\n\treturn x\n", 3, "tabs and spaces"),
        ("def best_move(sticks):\n    print sticks\n", 2, "Python 2"),
        ('def best_move(sticks):\n    print "a %d" % sticks\n', 2, "Python 2"),
        ("def best_move(sticks):\nreturn 1\n", 2, "must be indented"),
        ("def best_move(sticks):\n    # so\nreturn 1\n", 3, "must be indented"),
        ("def best_move(sticks):\n    return max(1, 2\n", 2, "never closed"),
        ("def best_move(sticks):\n    return sticks − 1\n", 2, "minus sign"),
        ("```python\n" + BEST_MOVE + "```\n", 1, "Markdown"),
        (BEST_MOVE + "return 1\n", 3, "not inside a function"),
        (BEST_MOVE + "x\0 = 1\n", 3, "invisible"),
    ],
)
def test_a_syntax_error_is_put_in_plain_words(grade_source, source, line, words):
    result = grade_source(source.encode())
    assert (result.status, result.json["status"], result.score) == (1, "load_error", 0)
    assert f"line {line}" in result.json["message"]
    assert words in result.json["message"]


def test_the_caret_points_at_the_fault(grade):
    lines = grade(3, "def best_move(sticks):\n\tx = “a”\n", format="text").out.splitlines()
    assert lines[-1].index("^") == lines[-2].index("“")


@pytest.mark.parametrize("depth", ["1+" * 200_000 + "1", "(" * 5000, "-" * 200_000 + "1"], ids=len)
def test_absurd_nesting_is_a_load_error(grade_source, depth):
    assert grade_source(f"{BEST_MOVE}x = {depth}\n").json["status"] == "load_error"


@pytest.mark.parametrize(
    ("accident", "words"),
    [
        ("name = input('Name? ')", "input()"),
        ("import sys; sys.exit(1)", "exits"),
        ("exit()", "exits"),
        ("assert 1 == 2", "AssertionError"),
        ("import no_such_package", "no_such_package"),
        ("while True: pass", "still running"),
        ("while True: print('again')", "still running"),
        ("import time; time.sleep(100)", "asleep"),
        ("import os; os._exit(0)", "ended the Python process"),
        ("hog = [bytes(10**7) for _ in range(100)]", "memory"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ],
)
def test_a_top_level_accident_costs_nothing(grade_double, way, accident, words):
    result = grade_double(f"{accident}\n{DOUBLE}{accident}\n")
    assert (result.status, result.score) == (0, 10)
    before, after = result.json["warnings"]
    assert "line 1:" in before
    assert "line 4:" in after
    assert words in before


def test_a_loop_that_swallows_every_exception_is_still_skipped(grade_double):
    menu = "while True:\n    try:\n        input()\n    except BaseException:\n        pass\n"
    assert grade_double(menu + DOUBLE).score == 10


def test_one_missing_import_does_not_take_its_neighbours(grade_double):
    source = "import no_such_package, math\ndef double(n):\n    return math.floor(2 * n)\n"
    assert grade_double(source, limits="").score == 10


@pytest.mark.parametrize(
    "ending",
    [
        f"input()\n{PRINT_ROOT}",
        f"if __name__ == '__main__':\n    input()\n    {PRINT_ROOT}    exit()\n",
        f"for n in range(100_000):\n    print('line', n)\n{PRINT_ROOT}",
        "import os\nos.write(1, b'3.0\\r\\n')\n",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')\n" + PRINT_ROOT,
    ],
)
def test_the_script_is_loaded_forgivingly_too(grade_source, ending):
    assert grade_source(MINIMAX + ending, exercise=1).score == 10


@pytest.mark.parametrize("ending", ["", "print(13)", "print('3 is it')", "print(3.5)", "print(-3)"])
def test_the_script_must_print_a_whole_line(grade_source, ending):
    result = grade_source(MINIMAX + ending, exercise=1)
    assert (result.score, result.outcomes["run as a script"]) == (9, "failed")


@pytest.mark.parametrize(
    "noise",
    [
        "print('x' * 10**6)",
        "print('✓', '\\udc80', file=sys.stderr)",
        "sys.stdout.buffer.write(b'\\xff\\xfe')",
        "os.write(1, b'\\xff' * 10**6), os.write(2, b'\\xff')",
        "sys.stdout.close()",
        "breakpoint()",
    ],
)
def test_output_has_no_effect_on_marks(grade_double, way, noise):
    source = f"import os, sys\ndef double(n):\n    {noise}\n    print(n)\n    return 2 * n\n"
    assert grade_double(source, limits="").score == 10


def test_output_is_capped(grade):
    result = grade(3, "def best_move(sticks):\n    print('x' * 10**7)\n    return 9\n", "--teacher")
    assert result.score == 0
    assert len(result.out) < 64 * 1024


FAULTS = [
    ("while True: pass", "timeout", "CPU time"),
    ("9 ** 9 ** 9 ** 2", "timeout", "CPU time"),
    ("__import__('time').sleep(100)", "timeout", "asleep"),
    ("return double(n)", "error", "RecursionError at line {line}"),
    ("return [bytes(10**7) for _ in range(100)]", "memory", "128 MB"),
    ("__import__('ctypes').string_at(0)", "error", "crashed"),
    ("__import__('os')._exit(0)", "error", "ended"),
    ("return input()", "error", "not input()"),  # This is before exit(), which closes stdin.
    ("exit()", "error", "SystemExit at line {line}"),
    ("raise KeyboardInterrupt", "error", "KeyboardInterrupt at line {line}"),
    ("return 1 / 0", "error", "ZeroDivisionError at line {line}"),
]


@pytest.fixture(scope="module", params=["forked", "spawned"])
def result_with_faults(request, tmp_path_factory):
    """Grade one program in which `double(n)` meets fault number n.

    The suite has a check for each fault, with a check that should pass before and after it.
    """
    suite = "from solution import double\ndef test_ok_0(): assert double(100) == 200\n"
    source = "def double(n):\n"
    for n, (fault, _, _) in enumerate(FAULTS):
        suite += f"def test_fault_{n}(): assert double({n}) == {2 * n}\n"
        suite += f"def test_ok_{n + 1}(): assert double({101 + n}) == {2 * (101 + n)}\n"
        source += f"    if n == {n}:\n        {fault}\n"
    folder = tmp_path_factory.mktemp("faults")
    course = make_course(folder / "course", suite, DOUBLE, QUICK_LIMITS)
    file = write(folder / "solution.py", source + "    return 2 * n\n")
    env = {"PLYGRADE_HOST": "spawned"} if request.param == "spawned" else {}
    return run("task", file, "--course", course, "--format", "json", env=env)


@pytest.mark.parametrize("n", range(len(FAULTS)), ids=[fault for fault, _, _ in FAULTS])
def test_a_fault_on_some_inputs_costs_only_those_checks(result_with_faults, n):
    _, outcome, words = FAULTS[n]
    outcomes = [
        result_with_faults.outcomes[name] for name in (f"ok {n}", f"fault {n}", f"ok {n + 1}")
    ]
    assert outcomes == ["passed", outcome, "passed"]
    assert words.format(line=2 * n + 3) in result_with_faults.message(f"fault {n}")


def test_a_spent_budget_skips_the_remaining_checks(judge):
    limits = "limits: {cpu_seconds: 0.3, total_seconds: 0.55}\n"
    result = judge(
        THREE_CHECKS, "def double(n):\n    while True: pass\n", yaml=limits, reference=DOUBLE
    )
    assert list(result.outcomes.values()) == ["timeout", "timeout", "skipped"]


@pytest.mark.parametrize(
    "other",
    [
        "",
        "def negamax(node, color):\n    # later\n",
        "def negamax(node, color):\n    return 1 / 0\n",
    ],
)
def test_a_right_function_earns_its_points_beside_a_broken_one(grade_source, other):
    result = grade_source(f"{other}def min_via_max(a, b):\n    return -max(-a, -b)\n", exercise=4)
    assert (result.json["status"], result.score) == ("graded", 2)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (MINIMAX.replace("minimax", "miniMax"), "There is a miniMax at line 1"),
        (
            "def minimax(n, m): pass\n" + MINIMAX.replace("minimax", "mini_max"),
            "mini_max at line 2",
        ),
        ("def minimax(node):\n    return 3\n", "called with 2 arguments"),
        ("def minimax(node, depth, is_max):\n    return 3\n", "minimax(node, is_max)"),
        ("class Game:\n    def minimax(self, n, m):\n        return 3\n", "inside something else"),
        (
            MINIMAX.replace("minimax", "value") + "def minimax(n, m):\n    print(value(n, m))\n",
            "prints its answer and returns None",
        ),
        ("def minimax(node: Tree, is_max=best):\n    return 3\n", "could not define minimax"),
    ],
)
def test_a_slip_is_pointed_out_once(grade_source, source, words):
    result = grade_source(source, exercise=1, format="text")
    assert "Score: 0 / 10" in result.out
    assert result.words.count(words) == 1


def test_a_thread_with_a_deep_stack_is_a_right_style(grade_double, way):
    source = """
        import sys, threading
        sys.setrecursionlimit(10**5)
        threading.stack_size(2**25)
        def double(n):
            box = []
            thread = threading.Thread(target=lambda: box.append(2 * n))
            thread.start()
            thread.join()
            return box[0]
    """
    assert grade_double(source, limits="").score == 10


def test_the_standard_library_and_a_scratch_folder_are_there(grade_double, way):
    source = """
        from __future__ import annotations
        import importlib
        importlib.invalidate_caches()
        import dataclasses, decimal, hashlib, heapq, inspect, logging, statistics, tempfile, zlib
        @dataclasses.dataclass
        class Box:
            value: NotDefinedYet
        def double(n):
            with tempfile.TemporaryDirectory() as folder, open(folder + "/log", "w") as log:
                log.write(inspect.getsource(double))
            return Box(2 * n).value
    """
    result = grade_double(source, limits="")
    assert (result.score, result.json["warnings"]) == (10, [])


def test_files_in_the_current_folder_never_run_in_the_judge(tmp_path):
    for name in ("conftest", "yaml", "pytest", "fractions", "argparse"):
        write(tmp_path / f"{name}.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(tmp_path / "pytest.ini", "[pytest]\naddopts = -k nothing\n")
    assert run(3, write(tmp_path / "solution.py", BEST_MOVE), cwd=tmp_path).status == 0
    assert not (tmp_path / "ran").exists()
