"""`grade new ID`."""

import sys
from argparse import Namespace
from pathlib import Path

from grader.authoring import new
from grader.cli import console
from grader.cli.arguments import COMMANDS
from grader.course import trust
from grader.course.catalogue import WORKSPACE_FILE, Course, here_and_above, near
from grader.course.locating import holds_course
from grader.errors import UsageError
from grader.results import Isolation

_SEPARATE = "Its isolation is separate: no submission can read or forge the hidden tests."
_SHARED = "Its isolation is shared: a determined student could read the tests or forge an outcome."
_PUBLIC = "It is yours to change. Until you do, its answer is as public as the built-in one."
_PRICE = (
    "With shared isolation they run as they are, in one confined process with it. Your machine, "
    "the solution and other students' work stay out of reach. But a determined student could read "
    "the tests, or forge their own outcomes."
)


def run(options: Namespace) -> int:
    id, root = options.id, _course_folder(options.course)
    others = options.tests or options.visible_tests or options.starter or options.extra
    if options.origin and (others or options.isolation or options.solution):
        raise UsageError("--from copies a whole exercise. Leave out the other options.")
    if (others or options.isolation) and not options.solution:
        raise UsageError("Give --solution too, with a file that passes the tests.")
    if id in (*COMMANDS, "help"):
        raise UsageError(
            f'"{id}" is a command, so `grade {id}` could not grade it. Choose another id.'
        )
    new.check_place(root, id)
    if options.solution:
        files, notes = _adopt(options)
    elif options.origin:
        from grader.authoring.copying import copy_of

        files, notes = copy_of(options.origin, id), [_PUBLIC]
    else:
        files, notes = new.sample(id), ["It is a small working exercise. Change it into your own."]
    # Adding to a course that was only found does not make the rest of it the user's own.
    course = Course(root)
    if options.course or not course.ids or trust.may_run(course):
        trust.accept(course)
    paths = new.write(root, id, files)
    console.say("\n".join(["Wrote:", *(f"  {near(path)}" for path in sorted(paths)), ""]))
    for note in notes:
        console.tell(note)
    where = f" --course {console.quoted(options.course)}" if options.course else ""
    console.say(f"\nNext:\n  grade verify {id}{where}")
    return 0


def _adopt(options: Namespace) -> tuple[new.Files, list[str]]:
    from grader.authoring.calibration import fit, why_shared, with_unnamed_files
    from grader.authoring.file_roles import GivenPaths, adopt

    paths = options.solution, options.tests, options.visible_tests, options.starter, options.extra
    adoption = with_unnamed_files(options.id, adopt(GivenPaths(*paths)))
    isolation: Isolation = options.isolation or "separate"
    if isolation == "separate" and (reason := why_shared(options.id, adoption)):
        _agree_to_share(reason, may_ask=not options.isolation)
        isolation = "shared"
    files, notes = fit(options.id, adoption, isolation)
    notes[:0] = [_SHARED if isolation == "shared" else _SEPARATE] * bool(adoption.suite)
    return files, [*notes, "Read the starter, and write the task in exercise.yaml."]


def _agree_to_share(reason: str, may_ask: bool) -> None:
    said = f"These tests cannot be run exactly apart from the student's code.\n  {reason}\n{_PRICE}"
    refusal = "Nothing was written. To accept that, run this again with --isolation shared."
    if not (may_ask and console.has_user()):
        raise UsageError(f"{said}\n{refusal}")
    console.complain(said)
    if not console.confirm("Use shared isolation?", sys.stderr):
        raise UsageError(refusal)


def _course_folder(option: Path | None) -> Path:
    """The folder for a new exercise: `--course`, the nearest course or workspace, or this one."""
    if option:
        return option.resolve()
    folders = here_and_above()
    around = (each for each in folders if (each / WORKSPACE_FILE).exists() or holds_course(each))
    return next(around, folders[0])
