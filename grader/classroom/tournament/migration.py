"""Converts a `tournament.sqlite` of format 2. No other code knows that format.

It held the seed, and games under digests that cannot be worked out again. The teacher's page has
the players and the games, so they are read from there.
"""

import contextlib
import html
import json
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader import writing
from grader.classroom.record.assignment import KnownExercise
from grader.classroom.record.store import Store
from grader.classroom.tournament import pages
from grader.classroom.tournament.pairing import Pairing
from grader.classroom.tournament.record import (
    Contest,
    Player,
    StoredGames,
    TournamentRecord,
    save_games,
)
from grader.classroom.tournament.referee import PlayedGame
from grader.errors import UsageError
from grader.lms.tables import Table, as_written

_HEADING = re.compile(r'<h1>(.*): standings</h1>\s*<p class="place">(.*?): (.*)\. \d+ players')
_PLAYER = re.compile(r'"#player=\d+">(.*?)</a>(?:<br><span class="place">(.*?)</span>)?</td>', re.S)
_DATA = re.compile(r'<script type="application/json" id="data">(.*?)</script>', re.S)


def migrate(store: Store, out: Path) -> None:
    record, games = TournamentRecord(store), dict[Pairing, StoredGames]()
    page = (writing.read(out / pages.FOR_TEACHER) or b"").decode(errors="replace")
    players = list(_players_on(page)) or list(_players_in(out / pages.TABLE))
    record.players = {each.id: each for each in players}
    with contextlib.suppress(ValueError, LookupError, TypeError):
        game, id, title = map(html.unescape, _HEADING.findall(page)[0])
        listed = json.loads(_DATA.findall(page)[0])["games"]
        games = dict(_pairings(listed, players))
        each_has = 2 * len(listed) // len(players)
        record.contest = Contest(KnownExercise(id, title, Fraction(0)), game, each_has)
    record.pairings = list(games)
    record.save(store)
    for pairing, stored in games.items():
        save_games(store, pairing, stored)


def _players_on(page: str) -> Iterator[Player]:
    """The best first. Under a student's name stand their id, if that differs, and their alias."""
    for shown, below in (map(html.unescape, each) for each in _PLAYER.findall(page)):
        id, _, alias = below.rpartition(", ")
        yield Player(id or shown, shown if alias else "", alias or shown)


def _players_in(path: Path) -> Iterator[Player]:
    with contextlib.suppress(UsageError):
        table = Table(path)
        columns = [table.column(name) for name in ("student_id", "name", "alias")]
        for line in table.lines if None not in columns else ():
            yield Player(*(as_written(line[index]) for index in columns))


def _pairings(games: list[Any], players: list[Player]) -> Iterator[tuple[Pairing, StoredGames]]:
    """The page lists the games by opening, and each opening has as many as there are players."""
    found = {}
    for number, (first, second, winner, moves, forfeit) in enumerate(games):
        heading, _, message = forfeit.partition(". ")
        pairing = Pairing(number // len(players), players[first].id, players[second].id)
        found[pairing] = PlayedGame(tuple(moves), winner, heading, message)
    for (opening, one, other), game in found.items():
        if one < other:
            pair = game, found[Pairing(opening, other, one)]
            yield Pairing(opening, one, other), StoredGames("", pair)
