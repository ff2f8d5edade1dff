"""Games between players. The board is kept here, so no player can change it or say who won."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from grader.causes import Cause
from grader.course.play import Play, Rung
from grader.games import MAX, MIN, bots
from grader.judge.checks.player import Forfeit, Player
from grader.results import Check, Match
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

Chooser = Callable[[Sequence[int], Any, str], int]
"""It gets the moves so far, the state, and the game's luck. It may raise Forfeit."""


class Played(NamedTuple):
    moves: tuple[int, ...]
    """With the random opening."""
    winner: int
    forfeit: Forfeit | None


def as_chooser(name: bots.BotName, play: Play) -> Chooser:
    game = play.make_game()
    return lambda moves, state, game_seed: bots.BOTS[name].choose(game, state, game_seed)


def play_game(play: Play, game_seed: str, players: Mapping[int, Chooser]) -> Played:
    """`game_seed` chooses the opening, and settles ties."""
    game = play.make_game()
    state = play.after(moves := bots.opening(game, play.after(()), game_seed))
    while game.moves(state):
        try:
            moves.append(players[game.to_move(state)](moves, state, game_seed))
        except Forfeit as forfeit:
            return Played(tuple(moves), -game.to_move(state), forfeit)
        state = game.play(state, moves[-1])
    return Played(tuple(moves), game.winner(state), None)


def play_match(program: Program, rung: Rung, check: Check, seed: int) -> Check:
    """Play each opening with both colours, until one side has the lead or the games are used up."""
    play, games = program.exercise.spec.play[0], list[tuple[int, Played]]()
    player, bot = Player(PublicSession(program), play, patience=1), as_chooser(rung.against, play)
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
    won, drawn, lost = map(results.count, (1, 0, -1))
    match = Match(rung.against, won, drawn, lost, rung.lead, play.game)
    if losses:
        side, shortest = min(losses, key=lambda each: len(each[1].moves))
        match = replace(match, lost_as=side, lost_moves=(*play.start, *shortest.moves))
    check = replace(check, match=match)
    if lead >= rung.lead:
        return check.passed()
    behind = check.lost(Cause("no-lead", rung.against, amount=lead, limit=rung.lead))
    return behind.with_share(Fraction(max(lead, 0), rung.lead))
