"""`grade new ID` adds an exercise to a course.

The exercise is a small sample, a copy of a built-in one, or made from the teacher's own files.
"""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import console
from grader.cli.commands import COMMANDS
from grader.cli.parser import Parser
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.authoring.creating import exercise_files

_SAMPLE_NOTE = "It is a small working exercise. Change it into your own."
_COPY_NOTE = "It is yours to change. Until you do, its answer is as public as the built-in one."
_ISOLATION_NOTES = {
    "separate": "Its isolation is separate: no submission can read or forge the hidden tests.",
    "shared": "Its isolation is shared: a determined student could read the tests or forge an "
    "outcome.",
}
_RISK_OF_SHARING = (
    "With shared isolation the tests run unchanged, in the same sandboxed process as the student's "
    "code. That code still cannot reach your machine, the solution or other students' work. But a "
    "determined student could read the tests, or forge their own outcomes."
)


def make_parser() -> Parser:
    parser = Parser(
        "new",
        "Write a small working exercise, or make one from existing files.\n"
        "It is added to the course you are in. If there is none, a new course starts here.\n\n"
        "example: grade new clock --tests test_clock.py --solution clock.py --course my-course",
    )
    parser.add_argument("id", metavar="ID", help="the new exercise's id, such as word-count")
    parser.add_argument(
        "--from", dest="origin", metavar="ID", help="copy this built-in exercise, to keep or change"
    )
    parser.add_argument(
        "--notebook",
        type=Path,
        metavar="MASTER",
        help="a notebook with your solutions and tests, as nbgrader or Otter has them",
    )
    for option, help in (
        ("--solution", "your version of a file that students write; repeat for each file"),
        ("--tests", "hidden tests: pytest, unittest or doctest; repeat, or give a folder"),
        ("--visible-tests", "tests that students get too; repeat, or give a folder"),
        ("--starter", "your own starter file (default: one is made from the solution)"),
        ("--extra", "a file or folder that students get, but that grading does not use"),
    ):
        parser.add_argument(
            option, type=Path, action="append", default=[], metavar="FILE", help=help
        )
    parser.add_argument(
        "--show",
        action="append",
        default=[],
        metavar="TEST",
        help="let students see and run this one of the hidden tests, such as test_empty, "
        "ClockTest.test_wraps or a whole class; repeat for more (default: ask at a terminal)",
    )
    parser.add_argument(
        "--isolation",
        choices=("separate", "shared"),
        help="separate keeps the tests secret; shared can run any tests, but a submission could "
        "read them (default: separate, and ask if the tests need shared)",
    )
    return parser


def run(options: Namespace) -> int:
    from grader.authoring.creating import exercise_files
    from grader.course import trust
    from grader.course.catalogue import Course, short_path

    id = options.id
    root = _course_folder(options.course)
    _check_options(options)
    exercise_files.check_can_add(root, id)
    if options.notebook:
        files, notes = _from_notebook(options)
    elif options.solution:
        files, notes = _from_given_files(options)
    elif options.origin:
        from grader.authoring.creating.builtin_copies import copy_builtin

        files = copy_builtin(options.origin, id)
        notes = [_COPY_NOTE]
    else:
        files = exercise_files.sample_files(id)
        notes = [_SAMPLE_NOTE]
    # Adding an exercise to a course that was merely found does not mean that the user trusts it.
    course = Course(root)
    if options.course or not course.ids or trust.may_run(course):
        trust.accept(course)
    paths = exercise_files.write_exercise(root, id, files)

    console.print_text(
        "\n".join(["Wrote:", *(f"  {short_path(path)}" for path in sorted(paths)), ""])
    )
    for note in notes:
        console.print_wrapped(note)
    course_option = f" --course {console.quoted(options.course)}" if options.course else ""
    console.print_text(f"\nNext:\n  grade verify {id}{course_option}")
    return 0


def _check_options(options: Namespace) -> None:
    """Raise UsageError if the options conflict, or if the new exercise's id is a command's name."""
    needs_solution = any(
        (options.tests, options.visible_tests, options.starter, options.extra, options.isolation)
    )
    if options.notebook and any(
        (options.show, options.solution, options.tests, options.visible_tests, options.starter)
    ):
        raise UsageError(
            "A notebook has its own solution, starter, and visible and hidden tests. Leave out "
            "the options for those."
        )
    if options.origin and (needs_solution or options.solution or options.notebook):
        raise UsageError("--from copies a whole exercise. Leave out the other options.")
    if needs_solution and not (options.solution or options.notebook):
        raise UsageError("Give --solution too, with a file that passes the tests.")
    if options.show and not options.tests:
        raise UsageError("--show names one of the hidden tests. Give those with --tests FILE.")
    if options.id in (*COMMANDS, "help"):
        raise UsageError(
            f'"{options.id}" is a command, so `grade {options.id}` could not grade it. '
            "Choose another id."
        )


def _from_given_files(options: Namespace) -> tuple["exercise_files.FileContents", list[str]]:
    """Make an exercise from the teacher's own files. Return its files, and notes to print."""
    from grader.authoring.creating.drafting import GivenPaths, make_draft
    from grader.authoring.creating.trial_runs import finish_exercise
    from grader.cli import showing
    from grader.results import Isolation

    paths = GivenPaths(
        options.solution, options.tests, options.visible_tests, options.starter, options.extra
    )
    draft = make_draft(paths)
    can_show = not draft.converted or draft.converted.can_be_shown
    if options.show and not can_show:
        raise UsageError(
            "--show: these checks run the whole suite, so one cannot be shown without the others. "
            "To let students run the tests themselves, hand them out with --extra."
        )
    agree_to_share = partial(_confirm_shared_isolation, may_ask=not options.isolation)
    isolation: Isolation = options.isolation or "separate"
    made = finish_exercise(options.id, draft, isolation, agree_to_share, _show_step)
    notes = [_ISOLATION_NOTES[made.isolation]] if draft.suite else []
    files: exercise_files.FileContents = made.files
    showing_notes: list[str] = []
    if options.show:
        files, showing_notes = showing.show_named(options.id, files, options.show, _show_step)
    elif draft.suite and can_show and not draft.visible:
        files, showing_notes = showing.offer_to_show(options.id, files)
    notes += [*made.notes, *showing_notes, "Read the starter, and write the task in exercise.yaml."]
    return files, notes


def _from_notebook(options: Namespace) -> tuple["exercise_files.FileContents", list[str]]:
    """Make an exercise from a master notebook. Return its files, and notes to print."""
    from grader.authoring.creating.from_notebook import exercise_from_master

    def agree_to_share(reason: str) -> None:
        if options.isolation != "shared":
            _confirm_shared_isolation(reason, may_ask=not options.isolation)

    files, notes = exercise_from_master(
        options.id, options.notebook, options.extra, agree_to_share, _show_step
    )
    return files, [_ISOLATION_NOTES["shared"], *notes, "Read the starter before you hand it out."]


def _show_step(description: str) -> None:
    console.print_error(f"{description}...")


def _confirm_shared_isolation(reason: str, may_ask: bool) -> None:
    """Explain why the tests need shared isolation. Raise UsageError unless the user agrees."""
    explanation = (
        "These tests do not work the same in a separate process from the student's code.\n"
        f"  {reason}\n{_RISK_OF_SHARING}"
    )
    refusal = "Nothing was written. To accept that, run this again with --isolation shared."
    if not (may_ask and console.is_interactive()):
        raise UsageError(f"{explanation}\n{refusal}")
    console.print_error(explanation)
    if not console.confirm("Use shared isolation?", sys.stderr):
        raise UsageError(refusal)


def _course_folder(option: Path | None) -> Path:
    """Return the folder of the course that gets the new exercise.

    That is the value of `--course`, or else the nearest course or workspace at or above the
    current folder, or else the current folder.
    """
    from grader.course.catalogue import WORKSPACE_FILE, cwd_and_parents
    from grader.course.locating import holds_course

    if option:
        return option.resolve()
    folders = cwd_and_parents()
    for folder in folders:
        if (folder / WORKSPACE_FILE).exists() or holds_course(folder):
            return folder
    return folders[0]
