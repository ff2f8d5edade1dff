"""`grade new ID`."""

from argparse import Namespace
from pathlib import Path

from grader.authoring import new
from grader.cli import console
from grader.cli.arguments import COMMANDS
from grader.course.catalogue import WORKSPACE_FILE, here_and_above
from grader.course.exercise import Exercise
from grader.errors import UsageError


def run(options: Namespace) -> int:
    id, root = options.id, _course_folder(options.course)
    if (options.tests is None) != (options.solution is None):
        raise UsageError("Give both --tests and --solution, or neither.")
    if id in (*COMMANDS, "help"):
        raise UsageError(
            f'"{id}" is a command, so `grade {id}` could not grade it. Choose another id.'
        )
    new.check_place(root, id)
    notes: list[str] = []
    if options.tests is None:
        with new.written(root, id, new.sample(id)) as paths:
            notes.append("It is a small working exercise. Change it into your own.")
    else:
        from grader.authoring.adopting import adopt
        from grader.authoring.calibration import fit

        adoption = adopt(id, options.tests, options.solution)
        with new.written(root, id, adoption.files) as paths:
            notes += [*adoption.notes, *fit(Exercise.load(root, id), adoption.starters)]
            notes.append("Read the starter, and write the task in exercise.yaml.")
    console.say("\n".join(["Wrote:", *(f"  {console.near(path)}" for path in sorted(paths)), ""]))
    for note in notes:
        console.tell(note)
    where = f" --course {console.quoted(options.course)}" if options.course else ""
    console.say(f"\nNext:\n  grade verify {id}{where}")
    return 0


def _course_folder(option: Path | None) -> Path:
    """Never the built-in course, unless it is the one around here."""
    if option:
        return option.resolve()
    folders = here_and_above()
    for folder in folders:
        if (folder / WORKSPACE_FILE).exists() or any(folder.glob("exercises/*/exercise.y*ml")):
            return folder
    return folders[0]
