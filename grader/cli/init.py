"""`grade init DIR` makes a workspace: a folder with the starter files, for a student to work in."""

from argparse import Namespace
from pathlib import Path

from grader.cli import console, courses
from grader.cli.parser import Parser
from grader.errors import count_with_noun


def make_parser() -> Parser:
    parser = Parser("init", "Make a folder with the starter files. No file is ever overwritten.")
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="the folder to make, or to add missing files to"
    )
    parser.add_argument(
        "--language",
        type=str.lower,
        choices=("python", "java"),
        default="python",
        help="the language that you will write in (default: python)",
    )
    return parser


def run(options: Namespace) -> int:
    from grader.course.languages import JAVA, PYTHON
    from grader.student import workspace

    course = courses.to_read(options.course)
    language = JAVA if options.language == "java" else PYTHON
    written, kept = workspace.create(course, options.folder, language)
    console.print_text(f"Wrote {count_with_noun(len(written), 'file')} to {options.folder}.")
    if kept:
        console.print_text(f"Kept {count_with_noun(len(kept), 'file')} that you already had.")
    if language is JAVA:
        _print_java_notes(written + kept)
    first_id = course.ids[0]
    console.print_text(f"\nNext:\n  cd {console.quoted(options.folder)}\n  grade serve")
    console.print_text(f"\nOr in the terminal:\n  grade learn {first_id}\n  grade {first_id}")
    return 0


def _print_java_notes(files: list[Path]) -> None:
    """Tell the student which exercises have no Java starter, and whether a JDK is missing."""
    import shutil

    from grader.course.languages.java.jdk import NoJdk, find_jdk

    with_python = {file.parent.name for file in files if file.suffix in (".py", ".ipynb")}
    with_java = {file.parent.name for file in files if file.suffix == ".java"}
    if python_only := sorted(with_python - with_java):
        console.print_wrapped(
            f"These exercises take only Python, so they have Python starters: "
            f"{', '.join(python_only)}."
        )
    try:
        find_jdk(shutil.which("javac"))
    except NoJdk as error:
        console.print_wrapped(str(error))
