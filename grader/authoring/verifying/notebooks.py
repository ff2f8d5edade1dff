"""The checks of `grade verify` on the starter of a notebook exercise."""

from collections.abc import Iterator

from grader import writing
from grader.authoring.verifying.findings import Finding
from grader.course import privacy
from grader.course.exercise import Exercise
from grader.course.notebooks.master import read_master, starter_of
from grader.errors import UsageError
from grader.points import rounded


def write_missing_starter(exercise: Exercise) -> None:
    """Make the starter from the master, if the teacher has deleted it to get a new one."""
    if exercise.spec.is_notebook and exercise.reference.is_file():
        writing.create(exercise.starter, starter_of(exercise.reference))


def check_notebook(exercise: Exercise) -> Iterator[Finding]:
    """Yield what is wrong with a notebook's starter, and where exercise.yaml is out of date."""
    if not exercise.spec.is_notebook:
        return
    try:
        privacy.for_students(exercise)
    except UsageError as error:
        yield Finding("starter", None, str(error))
    if writing.read(exercise.starter) != starter_of(exercise.reference):
        message = (
            "this is not the starter that the master gives now. For that one, delete it and run "
            "`grade verify` again."
        )
        yield Finding("starter", exercise.starter, message, is_fault=False)
    master, spec = read_master(exercise.reference), exercise.spec
    if master.total != spec.points:
        there, here = rounded(master.total), rounded(spec.points)
        message = f"the master's tests have {there} points, which are scaled to the {here} here."
        yield Finding("points", exercise.yaml_file, message, is_fault=False)
    if unlisted := master.by_hand.keys() - {each.name for each in spec.by_hand}:
        message = f"the master marks {', '.join(sorted(unlisted))} by hand. Add that to `by_hand`."
        yield Finding("points", exercise.yaml_file, message, is_fault=False)
