"""The built-in games work inside a host, and the judge counts the values that a program reads."""

import pytest
from support import QUICK_LIMITS, ROOT, linux_only, make_course, run, write

SUITE = """
    from grader.games import Graph
    from grader.judge import Counted
    from solution import best

    def test_few():
        guess = Counted({"b": 3, "c": 5, "d": 4})
        game = Graph({"A": ["b", "c", "d"]}, guess)
        assert best(game) == 5
        assert game.moves("A") == ["b", "c", "d"]
        guess.at_most(leaves=2, calls=3)
"""
BEST = "def best(game): return game.evaluate('c')\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return max(map(game.evaluate, 'bcc'))", ""),
        ("game._children['A'].clear(); return game.evaluate('c')", ""),
        ("return max(map(game.evaluate, 'bcd'))", "you read 3 leaves; 2 are enough."),
        ("return max(map(game.evaluate, 'cccc'))", "you asked for 4 values; 3 are enough."),
        ("return min(map(game.evaluate, 'bcd'))", "gave a wrong answer."),
        ("return max(game._guess.values.values())", "AttributeError at line 2."),
        ("v = max(map(game.evaluate, 'bcd')); game._guess.reads.clear()", "AttributeError"),
    ],
)
def test_work_is_counted_where_a_submission_cannot_reach(judge, body, message):
    result = judge(SUITE, f"def best(game):\n    {body}\n", reference=BEST)
    assert (result.score, message in result.message("few")) == (0 if message else 10, True)


def test_an_endless_loop_of_callbacks_is_stopped(judge):
    source = "def best(game):\n    while True:\n        game.evaluate('b')\n"
    assert judge(SUITE, source, yaml=QUICK_LIMITS, reference=BEST).outcomes == {"few": "timeout"}


def test_a_submission_imports_the_games_and_gets_the_real_ones(judge, way):
    suite = """
        from grader.games import ConnectFour, Nim, TicTacToe
        from solution import describe
        def test_each():
            for game in (Nim(2), TicTacToe(), ConnectFour()):
                assert describe(game) == (True, repr(game), game.moves(game.start))
    """
    source = """
        from grader.games import Game
        def describe(game):
            return isinstance(game, Game), repr(game), game.moves(game.start)
    """
    assert judge(suite, source).score == 10


@linux_only
@pytest.mark.parametrize("module", ["trees", "solved"])
def test_the_known_answers_cannot_be_imported(grade, module):
    source = f"import grader.games.{module}\ndef best_move(sticks):\n    return 1\n"
    assert "line 1: skipped, because it raised" in grade(3, source).json["warnings"][0]


def test_a_right_value_without_pruning_earns_part_and_is_shown_the_first_needless_leaf():
    file = ROOT / "solutions/exercise-06/wrong/never-prunes.py"
    report = run(6, file, "--format", "json")
    assert report.score == 5
    assert "The answer is right, but you read 81 leaves;" in report.message("Pruning large trees")
    assert report.json["counterexample"] == {
        "call": "alphabeta(['a', ['b', 'c']], True, {'a': 3, 'b': 2, 'c': 1}.get)",
        "expected": "3 from 2 leaves",
        "actual": "3 from 3 leaves",
    }
    assert "[c=1] <- need not be read: alpha = 3, beta = 2" in run(6, file).words
    page = run(6, file, "--format", "html").out
    assert "The node in red need not be read: alpha = 3, beta = 2</p>" in page


@pytest.mark.parametrize(
    ("drawing", "call", "picture"),
    [
        (
            "kind: board, answer: move",
            "f('XX.OO....')",
            "X X (2) (right) O O [5] <- [yours] 6 7 8 X to move.",
        ),
        ("kind: board, game: ConnectFour", "f('112')", "O 2 . . . . . X X 3 4 5 6 7 O to move."),
        ("kind: game", "f(Nim(5, (1, 2)), (5, 1))", "| | | | | ^ ^ take 2"),
        ("kind: game", "f(Graph({'A': 'b'}, {'A': 0, 'b': 4}.get), 'A')", "MAX (A=0) │ b=4"),
        ("kind: sticks", "f(5, (5,))", "^ ^ ^ ^ ^ take 5"),
    ],
    ids=range(5),
)
def test_positions_are_drawn_as_the_yaml_says(tmp_path, drawing, call, picture):
    yaml = f'examples: [{{call: "{call}", returns: 2}}]\ndrawings: [{{function: f, {drawing}}}]'
    suite = "from solution import f\ndef test_it(): assert f() == 2"
    course = make_course(tmp_path, suite, "def f(*args): return 2", yaml)
    file = write(tmp_path / "mine.py", "def f(*args): return 5")
    assert picture in run("task", file, cwd=course).words
    assert "<svg" in run("task", file, "--format", "html", cwd=course).out
