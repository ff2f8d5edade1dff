"""Makes a tournament's output files: the standings as CSV, and two pages that replay the games.

The teacher's page has names. The page for the class has only aliases, and must never contain a
student's name or id, or any text that came from their program.
"""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from grader.classroom.tournament.referee import GameOutcome
from grader.classroom.tournament.standings import Standing, TournamentGame
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.lms.tables import as_csv
from grader.reports import boards, page
from grader.reports.wording import safe

FOR_CLASS = "for-the-class.html"
FOR_TEACHER = "for-the-teacher.html"
TABLE = "standings.csv"
_TEMPLATES = Path(__file__).with_name("templates")


def outputs(
    exercise: Exercise,
    play: Play,
    games: Sequence[TournamentGame],
    table: Sequence[Standing],
    seed: int,
    absent: Sequence[str],
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of standings.csv, and of the pages for the class and teacher.

    `absent` has the ids of the students who handed in no program.
    """
    yield TABLE, as_csv([each.name for each in fields(Standing)], map(astuple, table))
    places = {each.student_id: place for place, each in enumerate(table)}
    # Sort the games by rank, because their original order could reveal the players' ids.
    listed = sorted(games, key=lambda each: (places[each.first], places[each.second]))
    names = [safe(each.name or each.student_id) for each in table]
    aliases = [each.alias for each in table]
    template = page.environment(_TEMPLATES).get_template("standings.html")
    script = page.script(page.WIDGETS, page.BOARDS, _TEMPLATES / "replay.js")
    for name, is_for_teacher in ((FOR_CLASS, False), (FOR_TEACHER, True)):
        data = {
            "start": boards.view(play.make_game(), play.make_game().start),
            "before": play.start,
            "players": names if is_for_teacher else aliases,
            "aliases": aliases,
            "games": [
                (
                    places[each.first],
                    places[each.second],
                    each.played.winner,
                    each.played.moves,
                    _describe_forfeit(each.played, is_for_teacher),
                    each.opening_moves,
                )
                for each in listed
            ],
        }
        private = {"seed": seed, "absent": absent} if is_for_teacher else None
        values = {"exercise": exercise, "play": play, "table": table, "private": private}
        yield name, template.render(data=data, script=script, **values).encode()


def _describe_forfeit(game: GameOutcome, is_for_teacher: bool) -> str:
    if is_for_teacher and game.forfeit:
        return safe(f"{game.forfeit}. {game.message}")
    return game.forfeit
