"""Points from matches against the built-in bots."""

import re
from random import Random

import pytest
from players import CONSTANT, LINES, NOISE, OWN
from playwright.sync_api import expect
from support import make_course, run, write

from grader.games import ConnectFour, Nim, TicTacToe, bots

NIM = """
    play: [{game: Nim(15), call: best_move($sticks)}]
    ladder: [{against: random, lead: 6, games: 20, hint: Count to four.}]
"""
BEST = "def best_move(sticks):\n    return sticks % 4 or 1\n"
SUITE = "from solution import best_move\ndef test_it(): assert best_move(1) == 1\n"


SEED = "--seed", 3
"""The tests that lose points share one seed, so that the reference's games are played only once."""


@pytest.fixture(scope="module")
def constant_result(tmp_path_factory):
    file = write(tmp_path_factory.mktemp("constant") / "solution.py", CONSTANT)
    return run(15, file, "--format", "json", *SEED)


def matches(result):
    return {c["match"]["opponent"]: c["match"] for c in result.json["checks"] if "match" in c}


def test_a_constant_earns_at_most_half(constant_result):
    assert 1 <= constant_result.score <= 5


def test_noise_earns_at_most_half(grade):
    assert 1 <= grade(15, NOISE, *SEED).score <= 5


def test_the_games_own_evaluation_ties_with_itself_and_a_hint_and_a_lost_game_are_shown(grade):
    result = grade(15, OWN.replace("return GAME", "return 2.5 * GAME"), *SEED)
    match = matches(result)["standard"]
    assert (result.score, match["won"], match["won"] + match["drawn"] + match["lost"]) == (
        5,
        match["lost"],
        180,
    )
    game = ConnectFour()
    assert game.winner(game.after("".join(map(str, match["lost_moves"])))) == -match["lost_as"]
    assert "To beat it" in result.message("match against standard")


def test_the_same_file_gets_the_same_games_in_a_batch_and_the_report_replays_one(real_room, page):
    real_room.hand_in({"ada.py": LINES})
    real_room.grade("--seed", 2)
    stored = real_room.files["reports/ada.html"]
    assert (real_room.grade()["graded"], real_room.files["reports/ada.html"]) == (0, stored)
    match = matches(run(15, real_room.folder / "class/ada.py", "--seed", 2, "--format", "json"))[
        "standard"
    ]
    page.goto((real_room.out / "reports/ada.html").as_uri())
    counts = [match["won"], match["drawn"], match["lost"], match["won"] - match["lost"], 20]
    expect(page.get_by_role("row", name=re.compile("^standard")).locator(".number")).to_have_text(
        list(map(str, counts))
    )
    discs = page.locator(".after:visible .X, .after:visible .O")
    expect(discs).to_have_count(len(match["lost_moves"]))
    page.get_by_role("radio", name=re.compile("^Move 1:")).check()
    page.keyboard.press("ArrowRight")
    expect(discs).to_have_count(2)
    assert real_room.scores == {"ada": 10}


@pytest.mark.parametrize(
    ("body", "outcome", "words"),
    [
        ("return state[:3]", "failed", "not a number"),
        ("return float('nan')", "failed", "not a number"),
        ("return 1 / (state.count('.') > 35)", "error", "ZeroDivisionError at line 2"),
        ("while state.count('.') < 36: pass\n    return 0", "timeout", "0.5 s"),
        ("import os; os._exit(0)", "error", "ended the Python process"),
    ],
)
def test_a_program_that_gives_no_number_loses_the_match_with_the_cause(grade, body, outcome, words):
    result = grade(15, f"def evaluate(state):\n    {body}\n", *SEED)
    check = next(each for each in result.json["checks"] if each["name"] == "match against careful")
    assert (check["score"], check["outcome"], words in check["message"]) == (0, outcome, True)
    assert check["attempt"]["call"].startswith("evaluate('")


def test_no_number_outranks_a_win_and_patching_the_game_changes_nothing(grade, constant_result):
    patch = "from grader.games import ConnectFour\nConnectFour.winner = lambda *args: 1\n"
    huge = "def evaluate(state):\n    return 10**400\n"
    assert matches(grade(15, patch + huge, *SEED))["random"] == matches(constant_result)["random"]


def test_any_player_can_have_a_ladder_also_in_a_handout_and_a_lead_earns_its_share(tmp_path):
    course = make_course(tmp_path / "course", SUITE, BEST, NIM)
    assert run("handout", tmp_path / "given", cwd=course).status == 0
    for folder in (course, tmp_path / "given"):
        results = [
            run("task", write(tmp_path / "a.py", source), "--format", "json", cwd=folder)
            for source in (
                BEST,
                "def best_move(n):\n    return n if n < 4 else 3\n",
                BEST.replace("or 1", "or 4"),
            )
        ]
        best, weak, illegal = (each.json["checks"][0] for each in results)
        lead = weak["match"]["won"] - weak["match"]["lost"]
        assert (best["score"], weak["score"]) == (
            5,
            pytest.approx(5 * min(max(lead, 0), 6) / 6, abs=1e-3),
        )
        assert (illegal["score"], illegal["attempt"]["actual"]) == (0, "4")


@pytest.mark.parametrize("game", [ConnectFour(), TicTacToe(), Nim(9, (1, 2), False)], ids=repr)
def test_our_search_chooses_as_plain_minimax_does(game):
    def plain(state, depth, played):
        if not game.moves(state):
            return game.winner(state) * (10**6 - played)
        values = (plain(game.play(state, m), depth - 1, played + 1) for m in game.moves(state))
        return (max if game.to_move(state) > 0 else min)(values) if depth else game.evaluate(state)

    chance = Random(0)
    for number in range(4):
        state = game.start
        while game.moves(state):
            order, sign = bots.shuffled_moves(game, state, str(number)), game.to_move(state)
            worths = [sign * plain(game.play(state, move), 2, 1) for move in order]
            assert (
                bots.Bot(3, True).choose(game, state, str(number))
                == order[worths.index(max(worths))]
            )
            state = game.play(state, chance.choice(order))


def test_a_match_that_runs_out_of_time_earns_the_share_of_its_lead(tmp_path):
    yaml = NIM.replace("lead: 6, games: 20", "lead: 100, games: 200")
    yaml += "    limits: {total_seconds: 1}\n"
    course = make_course(tmp_path / "course", SUITE, BEST, yaml)
    spin = (
        "end = time.process_time() + 0.015\n    while time.process_time() < end: pass\n    return"
    )
    slow = write(tmp_path / "a.py", "import time\n" + BEST.replace("return", spin))
    match = run("task", slow, "--format", "json", cwd=course).json["checks"][0]
    assert match["outcome"] == "skipped" and 0 < match["score"] < 5
