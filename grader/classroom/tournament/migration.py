"""Upgrades a `tournament.sqlite` of format 2. No other code knows that format.

Format 2 stored the seed, and stored games under digests that can no longer be calculated. So the
players and the games are read from the teacher's HTML page instead.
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
    Contestant,
    StoredGames,
    TournamentRecord,
    save_games,
)
from grader.classroom.tournament.referee import GameOutcome
from grader.errors import UsageError
from grader.lms.tables import Table, unescape_formula

_HEADING = re.compile(r'<h1>(.*): standings</h1>\s*<p class="place">(.*?): (.*)\. \d+ players')
_PLAYER = re.compile(r'"#player=\d+">(.*?)</a>(?:<br><span class="place">(.*?)</span>)?</td>', re.S)
_DATA = re.compile(r'<script type="application/json" id="data">(.*?)</script>', re.S)


def migrate(store: Store, out: Path) -> None:
    """Fill an older tournament's database with the players and games that its output files show."""
    record = TournamentRecord(store)
    games: dict[Pairing, StoredGames] = {}
    page = (writing.read(out / pages.FOR_TEACHER) or b"").decode(errors="replace")
    players = list(_players_on_page(page)) or list(_players_in_table(out / pages.TABLE))
    record.players = {each.id: each for each in players}
    with contextlib.suppress(ValueError, LookupError, TypeError):
        game, id, title = map(html.unescape, _HEADING.findall(page)[0])
        listed = json.loads(_DATA.findall(page)[0])["games"]
        games = dict(_games_by_pairing(listed, players))
        games_per_player = 2 * len(listed) // len(players)
        record.contest = Contest(KnownExercise(id, title, Fraction(0)), game, games_per_player)
    record.pairings = list(games)
    record.save(store)
    for pairing, stored in games.items():
        save_games(store, {pairing: stored})


def _players_on_page(page: str) -> Iterator[Contestant]:
    """Yield the players in the HTML of an older `for-the-teacher.html`, the best first.

    Below a student's name, the page has their id, if that differs from the name, and the alias
    under which the class sees them.
    """
    for cell in _PLAYER.findall(page):
        shown, below = map(html.unescape, cell)
        id, _, alias = below.rpartition(", ")
        yield Contestant(id or shown, shown if alias else "", alias or shown)


def _players_in_table(path: Path) -> Iterator[Contestant]:
    with contextlib.suppress(UsageError):
        table = Table(path)
        columns = [table.column(name) for name in ("student_id", "name", "alias")]
        if None in columns:
            return
        for line in table.lines:
            yield Contestant(*(unescape_formula(line[index]) for index in columns))


def _games_by_pairing(
    games: list[Any], players: list[Contestant]
) -> Iterator[tuple[Pairing, StoredGames]]:
    """Group the games from an older `for-the-teacher.html` in twos, and yield each two.

    Both have the same players and random opening moves, with the sides swapped. The page's list is
    sorted by opening, and each opening has as many games as there are players.
    """
    found = {}
    for number, (first, second, winner, moves, forfeit) in enumerate(games):
        heading, _, message = forfeit.partition(". ")
        pairing = Pairing(number // len(players), players[first].id, players[second].id)
        found[pairing] = GameOutcome(tuple(moves), winner, heading, message)
    for (opening, one, other), game in found.items():
        if one < other:
            pair = game, found[Pairing(opening, other, one)]
            yield Pairing(opening, one, other), StoredGames("", pair)
