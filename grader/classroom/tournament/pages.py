"""What a tournament writes. The page for the class gets no name, id or text of a student's."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from grader.classroom.tournament.referee import PlayedGame
from grader.classroom.tournament.standings import Game, Standing
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.lms.csv_writing import as_csv
from grader.reports import boards, page
from grader.reports.wording import safe

FOR_CLASS, FOR_TEACHER, TABLE = "for-the-class.html", "for-the-teacher.html", "standings.csv"
_TEMPLATES = Path(__file__).with_name("templates")


def outputs(
    exercise: Exercise,
    play: Play,
    games: Sequence[Game],
    table: Sequence[Standing],
    seed: int,
    absent: Sequence[str],
) -> Iterator[tuple[str, bytes]]:
    yield TABLE, as_csv([each.name for each in fields(Standing)], map(astuple, table))
    places = {each.student_id: place for place, each in enumerate(table)}
    # The order in which the games were drawn could give the players' ids away.
    listed = sorted(games, key=lambda each: (places[each.first], places[each.second]))
    template = page.environment(_TEMPLATES).get_template("standings.html")
    script = page.script(page.WIDGETS, page.BOARDS, _TEMPLATES / "replay.js")
    for name, is_private in ((FOR_CLASS, False), (FOR_TEACHER, True)):
        data = {
            "start": boards.view(play.make_game(), play.make_game().start),
            "before": play.start,
            "players": [safe(e.name or e.student_id) if is_private else e.alias for e in table],
            "aliases": [each.alias for each in table],
            "games": [
                (
                    *(places[each.first], places[each.second]),
                    *(each.played.winner, each.played.moves, _forfeit(each.played, is_private)),
                    each.opening_moves,
                )
                for each in listed
            ],
        }
        private = {"seed": seed, "absent": absent} if is_private else None
        values = {"exercise": exercise, "play": play, "table": table, "private": private}
        yield name, template.render(data=data, script=script, **values).encode()


def _forfeit(game: PlayedGame, is_private: bool) -> str:
    if is_private and game.forfeit:
        return safe(f"{game.forfeit}. {game.message}")
    return game.forfeit
