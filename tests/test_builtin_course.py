"""The built-in exercises give fair marks under every seed."""

import ast
import re
from textwrap import dedent

import pytest
from support import ROOT, grade_each, run, write

from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.course.submissions.intake import from_path
from grader.feedback.grading import Grade
from grader.games import Game
from grader.judge.entry import Judge
from grader.student.lessons import demos

COURSE = builtin()
LISTED_MISTAKES = {
    "exercise-01": """turn-never-flips players-swapped always-max best-starts-at-zero
        returns-inside-loop two-levels-only two-children-only missing-return""",
    "exercise-02": "no-negation empty-pile-wins takes-too-many never-takes-three",
    "exercise-03": """returns-value returns-remaining picks-opponents-win no-move-when-lost
        always-takes-most""",
    "exercise-04": "no-negation leaf-ignores-color color-never-flips",
    "exercise-05": "no-memo cache-ignores-takes assumes-one-two-three",
    "exercise-06": """never-prunes one-sided-pruning window-not-passed-down window-not-swapped
        misses-equal-cutoff""",
    "exercise-07": "always-plays-x full-board-win-is-draw misses-a-diagonal",
}


@pytest.mark.parametrize("seed", range(1, 21))
def test_right_programs_pass_and_wrong_ones_fail(seed):
    """Each seed tests one of the first four exercises. `grade verify` tests them all."""
    exercise = Exercise.load(ROOT, COURSE.ids[seed % 4])
    right = [exercise.reference, *exercise.private.glob("right/*.py")]
    wrong = list(exercise.private.glob("wrong/*.py"))
    with Judge(exercise, seed) as judge:

        def result_of(path, stop_at_failure):
            submission = from_path(path, exercise, COURSE)
            job = Grade(submission, with_feedback=False, stop_at_failure=stop_at_failure)
            return judge.run(job)

        results = {path: result_of(path, stop_at_failure=True) for path in (*right, *wrong)}
        starter = result_of(exercise.starter, stop_at_failure=False)
    assert (starter.status, starter.score) == ("not_started", 0)
    assert {path.name: results[path].score for path in right} == {path.name: 10 for path in right}
    assert [path.name for path in wrong if results[path].score == 10] == []
    assert {results[path].status for path in wrong} == {"graded"}


@pytest.mark.parametrize("id", [f"exercise-{number:02}" for number in range(1, 16)])
def test_each_exercise_has_its_programs(id):
    folder = ROOT / "solutions" / id
    assert len(list(folder.glob("right/*.py"))) >= 3
    mistakes = Exercise.load(ROOT, id).wrong.keys()
    assert len(mistakes) >= 3
    assert set(LISTED_MISTAKES.get(id, "").split()) <= mistakes


def test_the_grader_names_no_exercise():
    wanted = {name for id in COURSE.ids[4:] for name in Exercise.load(ROOT, id).wanted}
    wanted -= {*dir(Game), *demos.NAMES}
    forbidden = {*COURSE.ids, *wanted}
    for path in (ROOT / "grader").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if forbidden.isdisjoint(re.findall(r"""["']([\w.-]+)(?=["'])""", source)):
            continue  # Parsing every file would be slow.
        texts = {
            node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)
        }
        assert not texts & forbidden, path


@pytest.mark.parametrize("id", ["exercise-01", "exercise-03", "exercise-06", "exercise-08"])
def test_both_ways_of_starting_a_host_grade_alike(id):
    wrong = min((ROOT / "solutions" / id / "wrong").glob("*.py"))
    for file in (wrong, wrong.parent.parent / "solution.py"):
        forked = run(id, file, "--format", "json").json
        spawned = run(id, file, "--format", "json", env={"PLYGRADE_HOST": "spawned"}).json
        assert spawned.pop("confinement") == "limits-only"
        del forked["confinement"]
        assert spawned == forked


@pytest.mark.parametrize(
    ("id", "constant"),
    [(1, 3), (1, 5), (2, 1), (2, -1), (3, 1), (3, 2), (3, 3), (4, 3), (4, -5)],
)
def test_a_table_of_the_examples_with_a_constant_gets_at_most_three(grade, id, constant):
    examples = Exercise.load(ROOT, f"exercise-0{id}").spec.examples
    table = {repr(each.call.arguments()[0]): each.answers[0] for each in examples if each.call}
    source = f"""
        def answer(*args):
            return {table}.get(repr(list(args)), {constant})
        minimax = negamax = best_move = min_via_max = answer
        print(3)
    """
    assert 1 <= grade(id, source).score <= 3


@pytest.mark.parametrize("id", COURSE.ids[4:14])
def test_a_constant_gets_at_most_three_in_the_later_exercises_too(tmp_path, id):
    exercise = Exercise.load(ROOT, id)
    examples = exercise.spec.examples
    # The examples come first, so their answers can be given in turn.
    answers = [each.answers[0] for each in examples]
    paths = {}
    for number, constant in enumerate([0, 1, -1, 4, None, *answers]):
        source = f"left = {answers}\nanswer = lambda: left.pop(0) if left else {constant!r}\n"
        source += "".join(f"def {name}(*args): return answer()\n" for name in exercise.wanted)
        paths[number] = write(tmp_path / f"{number}.py", source)
    scores = [each.score for each in grade_each(exercise, paths, stop_at_failure=False).values()]
    assert 1 <= min(scores) <= max(scores) <= 3


def test_seeds_change_the_hidden_inputs_and_repeat_exactly(grade):
    # Right on every fixed case of "MAX at the root", so that a random one is reported.
    source = """
        def minimax(node, is_max):
            return {"[[1, 8], [6, 4]]": 4, "[[7, 2], [1, 9]]": 2}.get(repr(node), -1)
    """

    def failing_call(seed):
        checks = grade(1, source, "--teacher", "--seed", seed).json["checks"]
        return next(each for each in checks if each["name"] == "MAX at the root")["attempt"]["call"]

    assert failing_call(1) == failing_call(1) != failing_call(2)


def failed_checks(result):
    """Return the names of the checks that did not pass."""
    return [check["name"] for check in result.json["checks"] if check["outcome"] != "passed"]


@pytest.mark.parametrize("program", sorted(ROOT.glob("solutions/*06/wrong/misses-equal*")))
def test_cutting_off_on_more_than_equality_costs_the_same_in_every_style(program):
    result = run(6, program, "--format", "json")
    assert failed_checks(result) == ["Cut-offs where the bounds meet"]
    assert (result.json["diagnosis"]["mistake"], result.json["warnings"]) == (
        "misses-equal-cutoff",
        [],
    )


def test_a_table_without_bounds_cannot_hide_behind_stored_leaves():
    result = run(10, "solutions/exercise-10/wrong/bounds-never-used.2.py", "--format", "json")
    assert failed_checks(result) == ["Cutting off by a stored bound"]


@pytest.mark.parametrize(
    "worth",
    [
        "solve(after) if len(after) < 20 else playout(after)",
        "playout(after) if len(after) > 20 else 0 * playout(after) + solve(after)",
    ],
)
def test_minimax_is_no_monte_carlo_search(grade, worth):
    steps = (ROOT / "solutions/exercise-13/solution.py").read_text().partition("def mcts")[0]
    search = f"""
        def mcts(game, state, playouts, playout):
            def solve(here):
                values = [solve(game.play(here, move)) for move in game.moves(here)]
                best = max if game.to_move(here) == 1 else min
                return best(values, default=game.winner(here))

            def worth(move):
                after = game.play(state, move)
                return game.to_move(state) * ({worth})

            return max(game.moves(state), key=worth)
    """
    result = grade(13, steps + dedent(search))
    assert (result.score, len(failed_checks(result))) == (5, 5)
