"""What `grade trace` prints."""

from support import MINIMAX, PRINT_ROOT, ROOT, STOPS_EARLY, write

EXPECTED = """\
Tracing minimax([[0, 1]], True)

minimax([[0, 1]], True)
│ minimax([0, 1], True)
│ │ minimax(0, True) -> 0
│ │ minimax(1, True) -> 1
│ └ -> 1
└ -> 1   <- first wrong call: expected 0

The call returned 1. Expected: 0. This is your smallest failing input.

Look at line 4 of solution.py:
"""


def test_it_traces_the_given_call_else_the_counterexample_else_the_example(work, way):
    write(work.file(1), MINIMAX.replace("not is_max", "is_max") + PRINT_ROOT)
    assert work.run("trace", 1, lines=True).out.startswith(EXPECTED)
    assert "\nminimax(7, False) -> 7\n" in work.run("trace", 1, "minimax(7, False)").out
    other = write(work.folder / "other.py", MINIMAX)
    out = work.run("trace", 1, other).out
    assert out.startswith("Tracing minimax([[3, 5], [2, 9]], True)")
    assert out.endswith("The call returned 3. That is the right value.\n")


def test_prints_exceptions_and_helpers_are_shown_as_text(work):
    write(work.file(3, "tools.py"), "def fail(n):\n    return n // 0\n")
    source = """
        from tools import fail
        def best_move(sticks):
            print("\\x1b[2J", sticks)
            try:
                fail(1)
            except ZeroDivisionError:
                return fail(2)
    """
    write(work.file(3), source)
    assert work.run("trace", 3, "--call", "best_move(5)").out.split("\n")[2:7] == [
        "best_move(5)",
        "│ printed: \\x1b[2J 5",
        "│ fail(1) -> raised ZeroDivisionError",
        "│ fail(2) -> raised ZeroDivisionError",
        "└ -> raised ZeroDivisionError   <- first wrong call: expected 1",
    ]


def test_an_exception_that_leaves_through_finally_or_with_is_no_return(work):
    source = """
        from contextlib import nullcontext, suppress
        def undone(n):
            try:
                return n // 0
            finally:
                n += 1
        def within(n):
            with nullcontext():
                return undone(n)
        def best_move(sticks):
            with suppress(ZeroDivisionError):
                within(1)
            return 1
    """
    write(work.file(3), source)
    assert work.run("trace", 3, "--call", "best_move(5)").out.split("\n")[2:7] == [
        "best_move(5)",
        "│ within(1)",
        "│ │ undone(1) -> raised ZeroDivisionError",
        "│ └ -> raised ZeroDivisionError",
        "└ -> 1",
    ]


def test_an_exercise_whose_example_is_a_doctest_traces_the_start_of_its_game(work):
    write(work.file(15), "def evaluate(state):\n    return 0\n")
    assert "evaluate('......./" in work.run("trace", 15).out


def test_it_is_capped(work):
    write(work.file(3), "def best_move(sticks):\n    while True:\n        sticks += 1\n")
    assert "stopped after 2000 steps" in work.run("trace", 3, "best_move(1)").out
    work.solve(2)
    assert len(work.run("trace", 2, "negamax(18)").out.split("\n")) < 160


def test_counted_functions_and_games_can_be_traced(work):
    work.solve(6)
    assert "alphabeta('c', True, <function>, 3, inf) -> 2" in work.run("trace", 6).out


def test_a_wrong_call_is_explained(work):
    work.solve(2)
    assert 'Did you mean "negamax"' in work.run("trace", 2, "negamx(1)").err
    assert "not a call with plain values" in work.run("trace", 2, "--call", "negamax(n)").err
    assert "Open exercises" in work.run("trace", 1).err


def test_the_first_wrong_call_is_the_deepest_and_right_calls_are_folded(work):
    write(work.file(1), MINIMAX.replace("min(values)", "min(values[:2])") + PRINT_ROOT)
    right = [[[1, 2], [3, 4]], [[5, 6], [7, 8]], [[1, 2], [3, 4]]]
    out = work.run("trace", 1, f"minimax({[*right, [70, 80, 1]]}, True)", lines=True).out
    assert "│ minimax([[5, 6], [7, 8]], False) -> 6\n" in out
    assert "│ └ -> 70   <- first wrong call: expected 1\n└ -> 70   <- wrong: expected 6\n" in out
    assert "The first wrong call is minimax([70, 80, 1], False)." in out
    assert "Look at line 5" in out


def test_a_call_with_several_right_answers_is_not_held_to_the_references(work):
    write(work.file(3), "def best_move(sticks):\n    return sticks % 4 or 2\n")
    out = work.run("trace", 3, "best_move(4444)").out
    assert ("It is not checked" in out, "wrong" in out) == (True, False)


def test_three_empty_squares_fit_on_a_screen(work):
    write(work.file(7), STOPS_EARLY)
    out = work.run("trace", 7, "best_move('XO.XO.OX.')").out
    assert (len(out.split("\n")) < 40, "Left out: calls of" in out) == (True, True)


def test_a_reports_failing_input_can_be_traced_as_it_stands(work):
    work.solve(8, "wrong/" + sorted((ROOT / "solutions/exercise-08/wrong").iterdir())[0].name)
    call = work.run(8, "--format", "json").json["counterexample"]["call"]
    assert call.startswith("from grader.games import ")
    assert "first wrong call" in work.run("trace", 8, call).out
