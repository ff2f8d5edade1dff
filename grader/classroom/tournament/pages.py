"""What a tournament writes. The page for the class gets no name, id or text of a student's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from grader.classroom.tournament.entrants import Entrant
from grader.classroom.tournament.pairing import Fixture
from grader.classroom.tournament.referee import Record
from grader.classroom.tournament.standings import Standing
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
    entrants: Sequence[Entrant],
    games: Mapping[Fixture, Record],
    table: Sequence[Standing],
    seed: int,
    absent: Sequence[str],
) -> Iterator[tuple[str, bytes]]:
    yield TABLE, as_csv([each.name for each in fields(Standing)], map(astuple, table))
    places = {each.student_id: place for place, each in enumerate(table)}
    place_of = [places[each.id] for each in entrants]
    # By the players' places, since their own numbers are in the order of their ids.
    listed = sorted(
        (f.opening, place_of[f.first], place_of[f.second], record) for f, record in games.items()
    )
    template = page.environment(_TEMPLATES).get_template("standings.html")
    script = page.script(page.WIDGETS, page.BOARDS, _TEMPLATES / "replay.js")
    for name, is_private in ((FOR_CLASS, False), (FOR_TEACHER, True)):
        data = {
            "start": boards.view(play.make_game(), play.make_game().start),
            "before": play.start,
            "players": [safe(e.name or e.student_id) if is_private else e.alias for e in table],
            "games": [
                (one, other, r.winner, r.moves, _forfeit(r, is_private))
                for _, one, other, r in listed
            ],
        }
        private = {"seed": seed, "absent": absent} if is_private else None
        values = {"exercise": exercise, "play": play, "table": table, "private": private}
        yield name, template.render(data=data, script=script, **values).encode()


def _forfeit(record: Record, is_private: bool) -> str:
    return (
        safe(f"{record.forfeit}. {record.message}")
        if is_private and record.forfeit
        else record.forfeit
    )
