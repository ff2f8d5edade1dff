"""`grade tournament SOURCE -e ID --out DIR`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from grader.classroom.tournament import pages
from grader.classroom.tournament.run import TournamentRequest, TournamentSummary, run_tournament
from grader.cli import collect_garbage_from_now, console, courses
from grader.cli.progress_bar import progress_bar
from grader.course.catalogue import near
from grader.course.exercise import Exercise
from grader.judge.entry import processors

_MOST_SHOWN = 20


def run(options: Namespace) -> int:
    collect_garbage_from_now()
    course = courses.to_run(options.course)
    exercise = Exercise.load(course.root, course.find(options.exercise))
    exercise.require_suite()
    request = TournamentRequest(
        options.source,
        options.out,
        course,
        exercise,
        options.jobs or processors(),
        game=options.game,
        games=options.games,
        seed=options.seed,
        forget=options.forget,
        unconfined=options.unconfined,
    )
    summary = run_tournament(request, partial(progress_bar, "Playing"))
    if options.format == "json":
        data = {"schema": 1, "exercise": exercise.id, "seed": summary.seed}
        told = {"absent": summary.absent, "standings": list(map(asdict, summary.standings))}
        print(json.dumps(data | told, indent=2))
    else:
        console.say_lines(_lines(summary, options.out))
    for note in summary.notes:
        console.complain(note)
    return 0


def _lines(summary: TournamentSummary, out: Path) -> Iterator[str]:
    yield f"Games played: {summary.played}. From an earlier run: {summary.reused}."
    yield f"Seed: {summary.seed}."
    yield from ("", "Rank  Rating        Won  Drawn  Lost  Forfeited  Player")
    for each in summary.standings[:_MOST_SHOWN]:
        rating = f"{each.rating:>4} +- {each.rating_high - each.rating:<3}"
        counts = f"{each.won:>5}{each.drawn:>7}{each.lost:>6}{each.forfeited:>11}"
        yield f"{each.rank:>4}  {rating} {counts}  {each.name or each.student_id}"
    if (more := len(summary.standings) - _MOST_SHOWN) > 0:
        yield f"      and {more} more"
    if summary.absent:
        yield from ("", f"No work for this exercise: {', '.join(summary.absent)}")
    yield ""
    yield f"{near(out / pages.FOR_CLASS)}    standings and replays, under aliases"
    yield f"{near(out / pages.FOR_TEACHER)}  the same with names, and why each forfeit came"
    yield f"{near(out / pages.TABLE)}         each student's rank and alias"
