"""What students really send: accidents in the code itself."""

import pytest
from support import BEST_MOVE, MINIMAX, PRINT_ROOT, QUICK_LIMITS, ROOT, make_course, run, write

DOUBLE = "def double(n):\n    return 2 * n\n"
THREE_CHECKS = """
    from solution import double
    def test_one(): assert double(1) == 2
    def test_two(): assert double(2) == 4
    def test_three(): assert double(3) == 6
"""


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
def test_unwritten_work_is_not_started(grade, source):
    result = grade(3, source)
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
def test_a_syntax_error_is_put_in_plain_words(grade, source, line, words):
    result = grade(3, source.encode())
    assert (result.status, result.json["status"], result.score) == (1, "load_error", 0)
    assert f"line {line}" in result.json["message"]
    assert words in result.json["message"]


def test_the_caret_points_at_the_fault(grade):
    lines = grade(3, "def best_move(sticks):\n\tx = “a”\n", format="text").out.splitlines()
    assert lines[-1].index("^") == lines[-2].index("“")


@pytest.mark.parametrize("depth", ["1+" * 200_000 + "1", "(" * 5000, "-" * 200_000 + "1"], ids=len)
def test_absurd_nesting_is_a_load_error(grade, depth):
    assert grade(3, f"{BEST_MOVE}x = {depth}\n").json["status"] == "load_error"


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
def test_a_top_level_accident_costs_nothing(judge, way, accident, words):
    result = judge(
        THREE_CHECKS, f"{accident}\n{DOUBLE}{accident}\n", yaml=QUICK_LIMITS, reference=DOUBLE
    )
    assert (result.status, result.score) == (0, 10)
    before, after = result.json["warnings"]
    assert "line 1:" in before
    assert "line 4:" in after
    assert words in before


def test_a_loop_that_swallows_every_exception_is_still_skipped(judge):
    menu = "while True:\n    try:\n        input()\n    except BaseException:\n        pass\n"
    assert judge(THREE_CHECKS, menu + DOUBLE, yaml=QUICK_LIMITS).score == 10


def test_one_missing_import_does_not_take_its_neighbours(judge):
    source = "import no_such_package, math\ndef double(n):\n    return math.floor(2 * n)\n"
    assert judge(THREE_CHECKS, source).score == 10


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
def test_the_script_is_loaded_forgivingly_too(grade, ending):
    assert grade(1, MINIMAX + ending).score == 10


@pytest.mark.parametrize("ending", ["", "print(13)", "print('3 is it')", "print(3.5)", "print(-3)"])
def test_the_script_must_print_a_whole_line(grade, ending):
    result = grade(1, MINIMAX + ending)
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
def test_output_has_no_effect_on_marks(judge, way, noise):
    source = f"import os, sys\ndef double(n):\n    {noise}\n    print(n)\n    return 2 * n\n"
    assert judge(THREE_CHECKS, source).score == 10


def test_output_is_capped(grade):
    result = grade(3, "def best_move(sticks):\n    print('x' * 10**7)\n    return 9\n", "--teacher")
    assert result.score == 0
    assert len(result.out) < 64 * 1024


@pytest.mark.parametrize(
    ("fault", "outcome", "words"),
    [
        ("while True: pass", "timeout", "CPU time"),
        ("9 ** 9 ** 9 ** 2", "timeout", "CPU time"),
        ("__import__('time').sleep(100)", "timeout", "asleep"),
        ("return double(n)", "error", "RecursionError at line 3"),
        ("return [bytes(10**7) for _ in range(100)]", "memory", "128 MB"),
        ("__import__('ctypes').string_at(0)", "error", "crashed"),
        ("__import__('os')._exit(0)", "error", "ended"),
        ("exit()", "error", "SystemExit at line 3"),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt at line 3"),
        ("return 1 / 0", "error", "ZeroDivisionError at line 3"),
        ("return input()", "error", "not input()"),
    ],
)
def test_a_fault_on_some_inputs_costs_only_those_checks(judge, way, fault, outcome, words):
    source = f"def double(n):\n    if n == 2:\n        {fault}\n    return 2 * n\n"
    result = judge(THREE_CHECKS, source, yaml=QUICK_LIMITS, reference=DOUBLE)
    assert result.outcomes == {"one": "passed", "two": outcome, "three": "passed"}
    assert words in result.message("two")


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
def test_a_right_function_earns_its_points_beside_a_broken_one(grade, other):
    result = grade(4, f"{other}def min_via_max(a, b):\n    return -max(-a, -b)\n")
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
def test_a_slip_is_pointed_out_once(grade, source, words):
    result = grade(1, source, format="text")
    assert "Score: 0 / 10" in result.out
    assert result.words.count(words) == 1


def test_a_thread_with_a_deep_stack_is_a_right_style(judge, way):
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
    assert judge(THREE_CHECKS, source).score == 10


def test_the_standard_library_and_a_scratch_folder_are_there(judge, way):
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
    result = judge(THREE_CHECKS, source)
    assert (result.score, result.json["warnings"]) == (10, [])


def test_files_in_the_current_folder_never_run_in_the_judge(tmp_path):
    for name in ("conftest", "yaml", "pytest", "fractions", "argparse"):
        write(tmp_path / f"{name}.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(tmp_path / "pytest.ini", "[pytest]\naddopts = -k nothing\n")
    assert run(3, write(tmp_path / "solution.py", BEST_MOVE), cwd=tmp_path).status == 0
    assert not (tmp_path / "ran").exists()
