"""`grade split DIR --markers NAMES --out PACKS` writes a pack for each marker."""

from argparse import ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import console, enable_garbage_collection
from grader.cli.marking import marker_name, request_for
from grader.cli.parser import Parser
from grader.errors import count_with_noun

if TYPE_CHECKING:
    from grader.classroom.packs.splitting import WrittenPack

_ON_ANONYMITY = (
    "Students' ids and file names are aliases. Their names, ids and email addresses are also "
    "hidden inside code and notebooks, as far as the download and the gradebook know them. Any "
    "other name that is written inside the code is not hidden, nor is one in a picture or a "
    "document."
)


def make_parser() -> Parser:
    parser = Parser(
        "split",
        "Share a class out among markers. Each gets a pack: a folder that `grade review`\n"
        "opens on any machine. A later run shares out only new work.\n\n"
        "example: grade split marks --markers ann,bo --out packs",
    )
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="a folder that `grade batch` wrote"
    )
    parser.add_argument(
        "--markers", type=_names, required=True, metavar="NAMES", help="the markers, as in ann,bo"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PACKS", help="the folder for the packs"
    )
    parser.add_argument(
        "--anonymous",
        action=BooleanOptionalAction,
        help="give students and their files aliases (default: as in the last split)",
    )
    parser.add_argument(
        "--take-back",
        type=_names,
        default=[],
        metavar="NAMES",
        help="also share out the work that these markers were given, and have not marked",
    )
    return parser


def run(options: Namespace) -> int:
    from grader.classroom.packs.splitting import SplitOptions, split

    enable_garbage_collection()
    how = SplitOptions(options.markers, options.out, options.anonymous, options.take_back)
    packs, summary = split(request_for(options.folder, options), how)
    if summary.stored_note:
        console.print_lines([summary.stored_note, *(e.message for e in summary.stored_warnings)])
    knows_names = any(e.name not in ("", e.id) for e in summary.outcome.by_student())
    console.print_lines(_summary_lines(packs, options, knows_names))
    return 0


def _names(text: str) -> list[str]:
    names = [marker_name(each) for each in text.replace(";", ",").split(",") if each.strip()]
    if not names or len({name.casefold() for name in names}) < len(names):
        raise ArgumentTypeError("name each marker once, with commas between them, as in ann,bo")
    return names


def _summary_lines(
    packs: Sequence["WrittenPack"], options: Namespace, knows_names: bool
) -> Iterator[str]:
    if not packs:
        yield "There is no new work to share out, so no pack was written."
        yield "To share out again what a marker has not marked, add --take-back NAME."
        return
    yield ""
    width = max(len(str(each.path)) for each in packs)
    for each in packs:
        students = count_with_noun(each.students, "student")
        yield f"{each.path!s:<{width}}  {students}, for {each.marker}"
    with_packs = {each.marker.casefold() for each in packs}
    if idle := [name for name in options.markers if name.casefold() not in with_packs]:
        yield f"No pack for {', '.join(idle)}: there was no more work that could be divided."
    if packs[0].is_anonymous:
        yield ""
        yield _ON_ANONYMITY
        if not knows_names:
            yield "This folder knows only ids. For names, first run the batch with --gradebook."
    yield ""
    yield "Send each marker their folder. They mark it with `grade review`, and send it back."
    yield f"Then run `grade merge {console.quoted(options.folder)} FOLDER...`."
