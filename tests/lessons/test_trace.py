from support import MINIMAX, write

EXPECTED = """\
Tracing minimax([[0, 1]], True)

minimax([[0, 1]], True)
│ minimax([0, 1], True)
│ │ minimax(0, True) -> 0
│ │ minimax(1, True) -> 1
│ └ -> 1
└ -> 1

The call returned 1. Expected: 0. This is your smallest failing input.
"""


def test_it_traces_the_given_call_else_the_counterexample_else_the_example(work, way):
    write(work.file(1), MINIMAX.replace("not is_max", "is_max"))
    assert work.run("trace", 1).out == EXPECTED
    assert "\nminimax(7, False) -> 7\n" in work.run("trace", 1, "minimax(7, False)").out
    other = write(work.folder / "other.py", MINIMAX)
    assert work.run("trace", 1, other).out.startswith("Tracing minimax([[3, 5], [2, 9]], True)")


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
        "└ -> raised ZeroDivisionError",
    ]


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
