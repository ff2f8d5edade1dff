"""Plays games between two players, and scores a program's match against a built-in bot.

The judge keeps the board, so no player can change it or decide who won.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from grader.causes import Cause
from grader.course.play import Play, Rung
from grader.games import MAX, MIN, bots
from grader.judge.checks.player import Forfeit, ProgramPlayer
from grader.results import Check, Match
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

Chooser = Callable[[Sequence[int], Any, str], int]
"""A function that returns a player's move, or raises Forfeit.

Its arguments are the moves so far, the current state, and the seed of this game.
"""


class PlayedGame(NamedTuple):
    """The record of one finished game."""

    moves: tuple[int, ...]
    """All the moves, including those of the random opening."""
    winner: int
    """MAX or MIN, or 0 for a draw."""
    forfeit: Forfeit | None


def bot_chooser(name: bots.BotName, play: Play) -> Chooser:
    """Return the function that chooses moves for the built-in bot with this name."""
    game = play.make_game()
    return lambda moves, state, game_seed: bots.BOTS[name].choose(game, state, game_seed)


def play_game(play: Play, game_seed: str, players: Mapping[int, Chooser]) -> PlayedGame:
    """Play one game to its end, and return its moves and its winner.

    `play` is the entry in exercise.yaml that names the game, and `players` has the function that
    chooses each side's moves. `game_seed` chooses the random opening moves, and breaks ties between
    equally good moves.
    """
    game = play.make_game()
    moves = bots.opening(game, play.after(()), game_seed)
    state = play.after(moves)
    while game.moves(state):
        try:
            moves.append(players[game.to_move(state)](moves, state, game_seed))
        except Forfeit as forfeit:
            return PlayedGame(tuple(moves), -game.to_move(state), forfeit)
        state = game.play(state, moves[-1])
    return PlayedGame(tuple(moves), game.winner(state), None)


def play_match(program: Program, rung: Rung, check: Check, seed: int) -> Check:
    """Play a program against a built-in bot, and return the check with the points that it earned.

    `rung` is the match's entry under `ladder` in exercise.yaml. Each random opening is played from
    both sides. The match ends when one player is ahead by `rung.lead` wins, or when `rung.games`
    games have been played.
    """
    play = program.exercise.spec.play[0]
    player = ProgramPlayer(PublicSession(program), play, time_factor=1)
    bot = bot_chooser(rung.against, play)
    games: list[tuple[int, PlayedGame]] = []  # Each game, with the side that the program played.
    lead = 0
    while len(games) < rung.games and abs(lead) < rung.lead:
        if skipped := program.out_of_time(check):
            return skipped.with_share(Fraction(lead, rung.lead) if lead > 0 else None)
        game_seed = f"{seed}/{rung.against}/{len(games)}"
        for side in (MAX, MIN):
            played = play_game(play, game_seed, {side: player.choose, -side: bot})
            if played.forfeit:
                return check.lost(played.forfeit.cause, played.forfeit.attempt)
            games.append((side, played))
            lead += side * played.winner
    results = [side * played.winner for side, played in games]
    losses = [(side, played) for side, played in games if played.winner == -side]
    won, drawn, lost = results.count(1), results.count(0), results.count(-1)
    match = Match(rung.against, won, drawn, lost, rung.lead, play.game)
    if losses:
        side, shortest = min(losses, key=lambda each: len(each[1].moves))
        match = replace(match, lost_as=side, lost_moves=(*play.start, *shortest.moves))
    check = replace(check, match=match)
    if lead >= rung.lead:
        return check.passed()
    behind = check.lost(Cause("no-lead", rung.against, amount=lead, limit=rung.lead))
    return behind.with_share(Fraction(max(lead, 0), rung.lead))
