"""`grade tournament SOURCE -e ID --out DIR` ranks students' programs by games between them."""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import console, courses, enable_garbage_collection
from grader.cli.parser import SOURCE_HELP, Parser, positive_int

if TYPE_CHECKING:
    from grader.classroom.tournament.run import TournamentSummary

_MAX_PLAYERS_LISTED = 20


def make_parser() -> Parser:
    parser = Parser(
        "tournament",
        "Let the students' programs play against each other, and rate them. No mark changes.\n\n"
        "example: grade tournament submissions.zip -e 15 --out contest",
    )
    parser.add_argument("source", type=Path, metavar="SOURCE", help=SOURCE_HELP)
    parser.add_argument(
        "-e", "--exercise", required=True, metavar="ID", help="the exercise whose programs play"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="the folder for the standings"
    )
    parser.add_argument(
        "--game", metavar="NAME", help="the game, if the exercise has several (default: its first)"
    )
    parser.add_argument(
        "--games",
        type=positive_int,
        metavar="N",
        help="how many games each program plays (default: as in the last run, or 100)",
    )
    parser.add_argument(
        "--jobs",
        type=positive_int,
        metavar="N",
        help="how many games to play at once (default: one per CPU core)",
    )
    parser.add_seed(
        None, "the seed for pairings and openings (default: a private one, stored in DIR)"
    )
    parser.add_format("json")
    parser.add_argument(
        "--forget", action="append", default=[], metavar="ID", help="remove this student's games"
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="play even if this machine cannot fully sandbox the students' code",
    )
    return parser


def run(options: Namespace) -> int:
    from grader.classroom.tournament.run import TournamentRequest, run_tournament
    from grader.judge.entry import count_cores

    enable_garbage_collection()
    course = courses.to_run(options.course)
    exercise = courses.load_exercise(course, options.exercise)
    exercise.require_suite()
    request = TournamentRequest(
        options.source,
        options.out,
        course,
        exercise,
        options.jobs or count_cores(),
        game=options.game,
        games=options.games,
        seed=options.seed,
        forget=options.forget,
        unconfined=options.unconfined,
    )
    summary = run_tournament(request, partial(console.progress_bar, "Playing"))
    if options.format == "json":
        data = {
            "schema": 1,
            "exercise": exercise.id,
            "seed": summary.seed,
            "absent": summary.absent,
            "standings": list(map(asdict, summary.standings)),
        }
        print(json.dumps(data, indent=2))
    else:
        console.print_lines(_summary_lines(summary, options.out))
    for note in summary.notes:
        console.print_error(note)
    return 0


def _summary_lines(summary: "TournamentSummary", out: Path) -> Iterator[str]:
    """Yield the lines that show a tournament's standings, and list the files in `out`."""
    from grader.classroom.tournament import pages
    from grader.course.catalogue import short_path

    yield f"Games played: {summary.played}. From an earlier run: {summary.reused}."
    yield f"Seed: {summary.seed}."
    yield ""
    yield "Rank  Rating        Won  Drawn  Lost  Forfeited  Player"
    for each in summary.standings[:_MAX_PLAYERS_LISTED]:
        rating = f"{each.rating:>4} +- {each.rating_high - each.rating:<3}"
        counts = f"{each.won:>5}{each.drawn:>7}{each.lost:>6}{each.forfeited:>11}"
        yield f"{each.rank:>4}  {rating} {counts}  {each.name or each.student_id}"
    if len(summary.standings) > _MAX_PLAYERS_LISTED:
        yield f"      and {len(summary.standings) - _MAX_PLAYERS_LISTED} more"
    if summary.absent:
        yield ""
        yield f"No work for this exercise: {', '.join(summary.absent)}"
    yield ""
    for_class = short_path(out / pages.FOR_CLASS)
    for_teacher = short_path(out / pages.FOR_TEACHER)
    yield f"{for_class}    standings and replays, with aliases instead of names"
    yield f"{for_teacher}  the same with names, and the reason for each forfeit"
    yield f"{short_path(out / pages.TABLE)}         each student's rank and alias"
