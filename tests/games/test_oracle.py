"""The games and the references agree with known values, and with OpenSpiel."""

import csv
import runpy
from collections import Counter
from functools import cache
from itertools import count
from math import ceil, floor
from random import Random

import pytest
from support import ROOT

from grader.course.exercise import Exercise
from grader.feedback import store
from grader.games import MAX, MIN, ConnectFour, Graph, Nim, TicTacToe
from grader.games.counting import Counted

PLAYERS = (MAX, MIN)
"""Our players, indexed by OpenSpiel's number for each."""
TIC_TAC_TOE, CONNECT_FOUR = TicTacToe(), ConnectFour()


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel")


def reference(number, function):
    """Return a function from the reference of a built-in exercise."""
    return runpy.run_path(str(ROOT / f"solutions/exercise-{number:02}/solution.py"))[function]


def spiel_value(state, player):
    """Return the result for `player` with best play, by OpenSpiel's own solver."""
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    game = state.get_game()
    depth = game.max_game_length()
    return alpha_beta_search(game, state, maximum_depth=depth, maximizing_player_id=player)[0]


def assert_same_rules(game, state, theirs, first_move=0):
    assert game.moves(state) == [action + first_move for action in theirs.legal_actions()], state
    assert game.winner(state) == theirs.returns()[0], state
    if not theirs.is_terminal():
        assert game.to_move(state) == PLAYERS[theirs.current_player()], state


# Tic-tac-toe


@cache
def histories():
    """Return every position, with one order of moves that leads to it."""
    found = {TIC_TAC_TOE.start: ()}
    waiting = list(found)
    while waiting:
        state = waiting.pop()
        for move in TIC_TAC_TOE.moves(state):
            if (child := TIC_TAC_TOE.play(state, move)) not in found:
                found[child] = (*found[state], move)
                waiting.append(child)
    return found


def children(state):
    return [TIC_TAC_TOE.play(state, move) for move in TIC_TAC_TOE.moves(state)]


def test_tic_tac_toe_has_the_known_positions():
    @cache
    def value(state):
        choose = max if TIC_TAC_TOE.to_move(state) == MAX else min
        return choose(map(value, children(state)), default=TIC_TAC_TOE.winner(state))

    optimal = [[*map(value, children(state))].count(value(state)) for state in histories()]
    assert len(optimal) == 5_478
    assert sum(moves > 0 for moves in optimal) == 4_520
    assert sum(moves > 1 for moves in optimal) == 2_114
    assert value(TIC_TAC_TOE.start) == 0


def test_tic_tac_toe_has_the_known_tree():
    @cache
    def nodes(state):
        return 1 + sum(map(nodes, children(state)))

    @cache
    def games(state):
        return sum(map(games, children(state)), Counter()) or Counter([TIC_TAC_TOE.winner(state)])

    assert nodes(TIC_TAC_TOE.start) == 549_946
    assert games(TIC_TAC_TOE.start).total() == 255_168
    assert games(TIC_TAC_TOE.start) == {MAX: 131_184, MIN: 77_904, 0: 46_080}


@pytest.fixture
def spiel_positions(pyspiel):
    game = pyspiel.load_game("tic_tac_toe")
    positions = {board: game.new_initial_state() for board in histories()}
    for board, theirs in positions.items():
        for move in histories()[board]:
            theirs.apply_action(move)
    return positions


def test_tic_tac_toe_has_open_spiels_rules(spiel_positions):
    for board, theirs in spiel_positions.items():
        assert TIC_TAC_TOE.show(board) == str(theirs).upper()
        assert_same_rules(TIC_TAC_TOE, board, theirs)


def test_the_tic_tac_toe_reference_is_optimal_everywhere(spiel_positions):
    best_move = reference(7, "best_move")
    values = {board: spiel_value(theirs, 0) for board, theirs in spiel_positions.items()}
    unfinished = 0
    for board, theirs in spiel_positions.items():
        move = best_move(board)
        if theirs.is_terminal():
            assert move is None, board
        else:
            assert move in theirs.legal_actions(), board
            assert values[TIC_TAC_TOE.play(board, move)] == values[board], board
            unfinished += 1
    assert unfinished == 4_520


# Connect Four


def spiel_after(pyspiel, moves):
    state = pyspiel.load_game("connect_four").new_initial_state()
    for move in moves:
        assert not state.is_terminal() and int(move) - 1 in state.legal_actions(), moves
        state.apply_action(int(move) - 1)
    return state


def random_endgame(pyspiel, random, length):
    """Return the moves of a random unfinished game, played by OpenSpiel's rules alone."""
    state = spiel_after(pyspiel, "")
    while len(state.history()) < length:
        going_on = [
            each for each in map(state.child, state.legal_actions()) if not each.is_terminal()
        ]
        state = random.choice(going_on) if going_on else spiel_after(pyspiel, "")
    return "".join(str(action + 1) for action in state.history())


def search_in_step(state, theirs, values):
    """Return a position's value for X, and compare the rules with OpenSpiel's at every node."""
    if state not in values:
        assert CONNECT_FOUR.show(state) == str(theirs).upper().strip()
        assert_same_rules(CONNECT_FOUR, state, theirs, first_move=1)
        below = [
            search_in_step(CONNECT_FOUR.play(state, action + 1), theirs.child(action), values)
            for action in theirs.legal_actions()
        ]
        choose = max if theirs.current_player() == 0 else min
        values[state] = choose(below, default=theirs.returns()[0])
    return values[state]


def test_connect_four_has_open_spiels_rules_in_whole_games(pyspiel):
    random = Random(4)
    for _ in range(300):
        state, theirs = CONNECT_FOUR.start, spiel_after(pyspiel, "")
        while not theirs.is_terminal():
            theirs.apply_action(action := random.choice(theirs.legal_actions()))
            state = CONNECT_FOUR.play(state, action + 1)
            assert_same_rules(CONNECT_FOUR, state, theirs, first_move=1)


def test_connect_four_and_its_reference_agree_with_open_spiel_on_random_endgames(pyspiel):
    solve, random, results = reference(14, "solve"), Random(14), {}
    for length in [*range(29, 42)] * 30:
        moves = random_endgame(pyspiel, random, length)
        state, theirs = CONNECT_FOUR.after(moves), spiel_after(pyspiel, moves)
        results[state] = search_in_step(state, theirs, {}) * PLAYERS[theirs.current_player()]
        assert solve(moves) == results[state], moves
    assert len(results) >= 300
    assert min(Counter(results.values())[result] for result in (1, 0, -1)) >= 20


def stored_endgames():
    with (ROOT / "solutions/exercise-14/endgames.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_every_stored_endgame_has_open_spiels_value(pyspiel):
    solve = reference(14, "solve")
    for row in stored_endgames():
        for moves in (row["moves"], "".join(str(8 - int(move)) for move in row["moves"])):
            theirs = spiel_after(pyspiel, moves)
            assert 29 <= len(moves) <= 41 and not theirs.is_terminal(), moves
            value = spiel_value(theirs, theirs.current_player())
            assert int(row["value"]) == value == solve(moves), moves


def test_every_stored_endgame_is_cheap_to_search():
    def nodes(state):
        return 1 + sum(nodes(CONNECT_FOUR.play(state, move)) for move in CONNECT_FOUR.moves(state))

    for row in stored_endgames():
        assert nodes(CONNECT_FOUR.after(row["moves"])) <= (2_500 if row["idea"] == "deep" else 200)


def test_the_public_endgames_have_open_spiels_values_and_are_not_in_the_suite(pyspiel):
    hidden = {CONNECT_FOUR.after(row["moves"]) for row in stored_endgames()}
    for case in store.stored(Exercise.load(ROOT, "exercise-14")).cases:
        (moves,), _ = case.call.arguments()
        theirs = spiel_after(pyspiel, moves)
        assert case.answers == (spiel_value(theirs, theirs.current_player()),), moves
        assert CONNECT_FOUR.after(moves) not in hidden


# Nim


def spiel_nim(pyspiel, sticks, takes):
    """Return the legal takes for each pile from 1 up, each with whether it wins.

    OpenSpiel lets a player take any number, so only its moves that are in `takes` are tried.
    """
    game = pyspiel.load_game("nim", {"is_misere": False, "pile_sizes": str(sticks)})
    piles = {}

    def wins(state, left):
        if state.is_terminal():
            return state.returns()[len(state.history()) % 2] > 0
        if left not in piles:
            amounts = {
                int(state.action_to_string(action).rpartition(":")[2].rstrip(";")): action
                for action in state.legal_actions()
            }
            piles[left] = {
                take: not wins(state.child(action), left - take)
                for take, action in amounts.items()
                if take in takes
            }
        return any(piles[left].values())

    wins(game.new_initial_state(), sticks)
    return piles


@pytest.mark.parametrize("takes", [(1, 2, 3), (1,), (4, 1, 3), (2, 5), (3, 7, 8)], ids=str)
def test_nim_and_the_memo_reference_agree_with_open_spiel(pyspiel, takes):
    game, can_win = Nim(200, takes), reference(5, "can_win")

    @cache
    def value(state):
        below = [value(game.play(state, take)) for take in game.moves(state)]
        return (max if game.to_move(state) == MAX else min)(below, default=game.winner(state))

    for sticks, moves in sorted(spiel_nim(pyspiel, 200, takes).items()):
        assert can_win(sticks, takes) == any(moves.values()), sticks
        for player in PLAYERS:
            state = (sticks, player)
            ours = {take: value(game.play(state, take)) == player for take in game.moves(state)}
            assert ours == moves, state


def test_the_first_nim_references_agree_with_open_spiel(pyspiel):
    negamax, best_move = reference(2, "negamax"), reference(3, "best_move")
    piles = spiel_nim(pyspiel, 18, (1, 2, 3))
    assert negamax(0) == -1
    for sticks in range(1, 19):
        is_won = any(piles[sticks].values())
        assert negamax(sticks) == (1 if is_won else -1), sticks
        assert piles[sticks][best_move(sticks)] == is_won, sticks


# Alpha-beta


def ordered_tree(width, depth, is_max, labels, values, value=0):
    """Return a tree in which all leaves differ, and the first move is always the best."""
    if depth == 0:
        values[label := str(next(labels))] = value
        return label
    worse = (-1 if is_max else 1) * (2 * width) ** depth
    return [
        ordered_tree(width, depth - 1, not is_max, labels, values, value + place * worse)
        for place in range(width)
    ]


@pytest.mark.parametrize("is_max", [True, False])
@pytest.mark.parametrize("width", [2, 3, 5])
def test_alpha_beta_reads_the_knuth_moore_minimum(width, is_max):
    alphabeta = reference(6, "alphabeta")
    for depth in range(7):
        values = {}
        tree = ordered_tree(width, depth, is_max, count(), values)
        assert len(set(values.values())) == width**depth
        assert alphabeta(tree, is_max, evaluate := Counted(values)) == 0
        assert len(evaluate.reads) == width ** ceil(depth / 2) + width ** floor(depth / 2) - 1


def test_alpha_beta_reads_seven_of_the_textbooks_nine_leaves():
    evaluate = Counted(dict(zip("abcdefghi", [3, 12, 8, 2, 4, 6, 14, 5, 2], strict=True)))
    assert reference(6, "alphabeta")([[*"abc"], [*"def"], [*"ghi"]], True, evaluate) == 3
    assert evaluate.reads == [*"abcdghi"]


# Illegal moves


@pytest.mark.parametrize(
    ("game", "state", "moves"),
    [
        (TIC_TAC_TOE, "X...O....", [0, 4, -1, 9, "1", None]),
        (CONNECT_FOUR, CONNECT_FOUR.after("444444"), [4, 0, -1, 8, "1", None]),
        (Nim(), (2, MAX), [3, 0, -1, 4, "1", None]),
        (Nim(9, (2, 5)), (9, MIN), [1, 3]),
        (Graph({"A": "bc", "b": "D"}, {}.get), "A", ["A", "D", "bc", None]),
    ],
    ids=["tic-tac-toe", "connect-four", "nim", "nim-with-other-takes", "graph"],
)
def test_an_illegal_move_raises_value_error(game, state, moves):
    for move in moves:
        with pytest.raises(ValueError, match="not a legal move"):
            game.play(state, move)


@pytest.mark.parametrize("moves", ["0", "8", "4444444", "4x"])
def test_an_impossible_connect_four_game_raises_value_error(moves):
    with pytest.raises(ValueError):
        CONNECT_FOUR.after(moves)
