"""Tests that the built-in suites catch a bug that shows only in a first or in a repeated call."""

import pytest
from support import ROOT, grade_each, write

from grader.course.exercise import Exercise

# This code is appended to a reference, and makes one function wrong under a condition.
# Only calls from the tests are counted, and not recursive ones.
WRAPPER = """
import copy, re

right, earlier, is_running = {function}, [], False

def for_other_player(game):
    other = copy.copy(game)
    other.to_move = lambda state: -game.to_move(state)
    return other

def {function}(*args, **kwargs):
    global is_running
    if is_running:
        return right(*args, **kwargs)
    a, b, c, d, *_ = *args, None, None, None
    call = re.sub("<.*?>", "", repr(args))  # A callback's repr differs from call to call.
    is_first, is_repeat = not earlier, call in earlier
    earlier.append(call)
    is_running = True
    try:
        return {wrong_answer} if {condition} else right(*args, **kwargs)
    finally:
        is_running = False
"""
OTHER_PLAYER = "right(for_other_player(a), *args[1:])"


def for_each_player(function, max_is_to_move, wrong_answer):
    """Return three bugs: in a first call for MAX, in a first call for MIN, and in a repeat."""
    return [
        (function, f"is_first and {max_is_to_move}", wrong_answer),
        (function, f"is_first and not {max_is_to_move}", wrong_answer),
        (function, "is_repeat", wrong_answer),
    ]


def in_any_game(function):
    """Return the same three bugs for a function whose first arguments are a game and a state."""
    return for_each_player(function, "a.to_move(b) == 1", OTHER_PLAYER)


# For each exercise: a function, the calls for which it is wrong, and its answer to those.
BUGS = {
    1: for_each_player("minimax", "b", "right(a, not b)"),
    2: [
        ("negamax", "is_first and a > 8", "1"),
        ("negamax", "is_first and a > 8", "-1"),
        ("negamax", "is_repeat", "-right(a)"),
    ],
    3: [
        ("best_move", "is_first and a % 4 == 0", "None"),
        ("best_move", "is_first and a > 8", "1"),
        ("best_move", "is_repeat", "1"),
    ],
    4: [
        *for_each_player("negamax", "b == 1", "right(a, -b)"),
        ("min_via_max", "is_first", "b"),
    ],
    5: [
        ("can_win", "is_first", "True"),
        ("can_win", "is_first", "False"),
        ("can_win", "is_first", "right(a, (1, 2, 3))"),
        ("can_win", "is_repeat", "not right(a, b)"),
    ],
    6: for_each_player("alphabeta", "b", "right(a, not b, c)"),
    7: [
        *for_each_player("best_move", "a.count('.') % 2 == 1", "a.find('.')"),
        ("best_move", "is_first and is_won(a)", "a.find('.')"),
        ("best_move", "is_first and not is_won(a) and negamax(a) < 0", "None"),
    ],
    8: [*in_any_game("search"), *in_any_game("choose_move")],
    9: in_any_game("ordered_search"),
    10: in_any_game("table_search"),
    11: in_any_game("deepen"),
    12: [
        ("expectiminimax", "is_first and str(a).startswith(\"('max'\")", "right(('min', a[1]))"),
        ("expectiminimax", "is_first and str(a).startswith(\"('min'\")", "right(('max', a[1]))"),
        ("expectiminimax", "is_repeat", "0"),
    ],
    13: [*in_any_game("mcts"), ("back_up", "is_first", "right(a, abs(b))")],
    14: for_each_player("solve", "len(a) % 2 == 0", "-right(a)"),
    15: for_each_player("evaluate", "a.count('X') == a.count('O')", "2 * right(a)"),
}


@pytest.mark.parametrize("number", BUGS)
def test_a_bug_in_only_the_first_call_or_only_a_repeated_call_costs_points(tmp_path, number):
    exercise = Exercise.load(ROOT, f"exercise-{number:02}").with_spec(ladder=())
    # The script of exercise 01 must not be what finds the bug.
    reference = exercise.reference.read_text().partition("if __name__")[0] + "print(3)\n"
    harmless = (BUGS[number][0][0], "False", "None")
    paths = {}
    for place, bug in enumerate([harmless, *BUGS[number]]):
        wrapper = WRAPPER.format(function=bug[0], condition=bug[1], wrong_answer=bug[2])
        paths[bug] = write(tmp_path / f"{place}.py", reference + wrapper)
    results = grade_each(exercise, paths)
    assert [bug for bug in paths if results[bug].full_marks] == [harmless]
