"""The smallest failing input, as a student reads it."""

import shutil

import pytest
from support import BEST_MOVE, MINIMAX, PRINT_ROOT, ROOT, STOPS_EARLY, run, write

NEVER_FLIPS = ROOT / "solutions/exercise-01/wrong/turn-never-flips.py"


def test_the_json_of_the_contract(way):
    report = run(1, NEVER_FLIPS, "--format", "json").json
    expected = {"call": "minimax([[0, 1]], True)", "expected": "0", "actual": "1"}
    assert report["counterexample"] == expected
    assert report["diagnosis"]["mistake"] == "turn-never-flips"


def test_the_readme_shows_the_real_report():
    report = run("exercise-01", NEVER_FLIPS.relative_to(ROOT), lines=True).out
    assert report in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_tree_is_drawn_in_ascii_on_a_cp1252_console():
    report = run(1, NEVER_FLIPS, env={"PYTHONIOENCODING": "cp1252"}, encoding="ascii").out
    assert "MAX     [0]   <- expected 0, yours 1\n" in report
    assert "MIN     (0)\n           +-+-+\n           0   1\n" in report


def test_the_page_draws_the_tree_and_marks_one_node():
    page = run(1, NEVER_FLIPS, "--format", "html").out
    assert (page.count("<svg"), page.count('class="node'), page.count("node wrong")) == (1, 4, 1)


@pytest.mark.parametrize(
    ("exercise", "wrong", "words"),
    [
        (3, "always-takes-most", "| | | | | ^ take 1 The winning move, 1, leaves 4"),
        (3, "no-move-when-lost", "expected 1, 2 or 3, actual None"),
        (2, "empty-pile-wins", "No sticks"),
        (4, "leaf-ignores-color", "MIN [1] <- expected -1, yours 1"),
    ],
)
def test_each_exercise_draws_its_inputs(exercise, wrong, words):
    file = ROOT / f"solutions/exercise-0{exercise}/wrong/{wrong}.py"
    assert words in run(exercise, file).words


def test_a_fault_in_what_is_remembered_gets_a_sequence(grade):
    source = MINIMAX.replace("def minimax", "def search").replace("[minimax", "[search") + (
        "memo = {}\ndef minimax(node, is_max):\n"
        "    return memo.setdefault(str(node), search(node, is_max))\n"
    )
    found = grade(1, source).json["counterexample"]
    assert found["call"] == "minimax([0, 1], True); minimax([0, 1], False)"
    assert "lasts from one call to the next" in grade(1, source, format="text").words


def test_what_the_suite_left_in_the_host_is_not_in_the_counterexample(grade):
    source = "seen = []\ndef best_move(sticks):\n    seen.append(sticks)\n    return seen\n"
    assert grade(3, source).json["counterexample"]["actual"] == "[1]"


def test_a_loop_gets_its_smallest_input(grade, tmp_path):
    for folder in ("exercises", "solutions"):
        shutil.copytree(ROOT / folder / "exercise-03", tmp_path / folder / "exercise-03")
    yaml = tmp_path / "exercises/exercise-03/exercise.yaml"
    write(yaml, yaml.read_bytes().replace(b"cpu_seconds: 3", b"cpu_seconds: 0.3"))
    source = BEST_MOVE.replace("    return", "    while sticks == 10: pass\n    return")
    found = grade(3, source, "--course", tmp_path).json["counterexample"]
    assert (found["call"], found["actual"]) == ("best_move(10)", "no answer")


def test_a_right_function_has_no_counterexample_when_only_the_script_fails(grade):
    report = grade(1, MINIMAX).json
    assert (report["score"], report["counterexample"], report["diagnosis"]) == (9, None, None)


def test_a_missing_function_has_no_counterexample(grade):
    report = grade(4, "def min_via_max(a, b):\n    return min(a, b)\n").json
    assert (report["counterexample"], report["diagnosis"]) == (None, None)


def test_the_named_mistake_and_the_counterexample_are_of_one_function(grade):
    source = (ROOT / "solutions/exercise-04/wrong/no-negation.py").read_text()
    report = grade(4, source.replace("-max(-a, -b)", "a")).json
    assert report["diagnosis"]["mistake"] == "no-negation"
    assert report["counterexample"]["call"].startswith("negamax(")


@pytest.mark.parametrize(
    ("old", "new", "phrases"),
    [
        ("min(values)", "min(valeus)", ["Your code raised", "return max(values) if is_max"]),
        ("return max", "max", ["Your code"]),
    ],
)
def test_one_cause_is_reported_once(grade, old, new, phrases):
    report = grade(1, MINIMAX.replace(old, new) + PRINT_ROOT, format="text").words
    for phrase in phrases:
        assert report.count(phrase) == 1, phrase


def test_where_only_a_hidden_check_fails_its_hint_is_given(grade):
    source = MINIMAX.replace("min(values)", "min([999999, *values])") + PRINT_ROOT
    result = grade(1, source, format="text")
    assert "Score: 9 / 10" in result.out
    assert "Python has float('inf')" in result.words
    assert "minimax([50000000000], False)" in result.out
    assert "behaves like" not in result.out


def test_a_hint_is_given_without_any_practice_inputs(judge):
    suite = """
        import pytest
        from solution import f
        @pytest.mark.hint("Think of zero.")
        def test_f(): assert f(0) == 1
    """
    result = judge(suite, "def f(n):\n    return n\n", reference="f = lambda n: 1", format="text")
    assert 'Hint for "f": Think of zero.' in result.out


def reference(number, **edits):
    """Return an exercise's reference, with each key of `edits` replaced by its value."""
    source = (ROOT / f"solutions/exercise-{number:02}/solution.py").read_text(encoding="utf-8")
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    return source


EMPTY_SQUARES_MATCH = STOPS_EARLY.replace(" or depth >= 3", "").replace(
    """    return any({board[int(n)] for n in line} in ({"X"}, {"O"}) for line in LINES)""",
    """    same = [board[int(line[0])] for line in LINES if len({board[int(n)] for n in line}) == 1]
    return bool(same) and same[0] != ".\"""",
)


@pytest.mark.parametrize("source", [STOPS_EARLY, EMPTY_SQUARES_MATCH])
def test_a_fault_that_shows_on_few_boards_gets_one_of_them(grade, source):
    # The cache changes no answer, and saves seconds of searching the same boards again.
    source = source.replace("def value(", "from functools import cache\n@cache\ndef value(")
    report = grade(7, source).json
    assert report["score"] < 10
    assert report["counterexample"]["call"].startswith("best_move('")


def test_without_a_failing_input_the_report_says_why(grade):
    source = MINIMAX.replace("return node", "return node * (not 40 < abs(node) < 90)") + PRINT_ROOT
    report = grade(1, source).json
    assert (report["score"] < 10, report["counterexample"]) == (True, None)
    assert report["no_counterexample"] in grade(1, source, format="text").words


def test_a_failing_helper_comes_before_what_needs_it(grade):
    source = reference(13, **{"math.log(parent_visits)": "parent_visits"})
    report = grade(13, source, format="text").words
    assert "Smallest failing input: ucb(" in report
    assert ("Fix ucb first" in report, "mcts(" in report) == (True, False)


def test_one_call_past_a_budget_is_told_as_that(grade):
    report = grade(11, reference(11, **{"budget == 0": "budget < 0"}), format="text").words
    assert "budget" in report.partition("Smallest failing input")[2]
    assert "are enough" not in report


@pytest.mark.parametrize(
    ("number", "edits"),
    [
        (10, {"    table: dict": "    _: dict", "def table_s": "table = {}\ndef table_s"}),
        (13, {"        back_up(path,": "        game.moves(path[-1]['state']) and back_up(path,"}),
    ],
)
def test_no_hint_speaks_of_another_fault_than_the_failing_input(grade, number, edits):
    report = grade(number, reference(number, **edits), format="text").words
    assert "ailing input" in report or "failing sequence" in report
    assert "Hint for" not in report
