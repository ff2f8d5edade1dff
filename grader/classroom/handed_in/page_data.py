"""Prepares a submission's files for the script that draws them, `outputs/templates/files.js`."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from grader.classroom.handed_in.files import MarkFiles
from grader.course.submissions.files import File
from grader.reports.wording import safe

ProseNode = str | tuple[str, dict[str, object], list["ProseNode"]]
"""A piece of text, or an HTML element as its tag, its properties and its children."""
_MAX_OPEN_OTHERS = 5
_MAX_OPEN_BYTES = 2 * 2**20
_MAX_PROSE_LENGTH = 50_000
"""Longer Markdown is shown as plain text, since parsing it could take long."""


def files_to_open(files: MarkFiles) -> list[File]:
    """Return the files that a page shows at once: the graded ones, and the others if they are few.

    A student who hands in a whole workspace has many files that are for other exercises.
    """
    if len(files.others) > _MAX_OPEN_OTHERS:
        return files.graded
    return [*files.graded, *(each for each in files.others if each.size <= _MAX_OPEN_BYTES)]


@lru_cache(maxsize=1024)
def prose_nodes(markdown: str) -> Sequence[ProseNode]:
    """Parse a notebook's Markdown into elements. Raw HTML, links and images stay text."""
    from markdown_it.tree import SyntaxTreeNode

    if len(markdown) > _MAX_PROSE_LENGTH:
        return [("pre", {}, [safe(markdown)])]
    return _children(SyntaxTreeNode(_parser().parse(safe(markdown))))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.disable(["image", "link", "autolink", "reference"])


def _children(node: Any) -> list[ProseNode]:
    found: list[ProseNode] = []
    for child in node.children:
        if child.type == "inline" or (child.type == "paragraph" and child.hidden):
            found += _children(child)
        elif child.type == "softbreak":
            found.append(" ")
        elif child.type in ("fence", "code_block", "code_inline"):
            found.append(("code" if child.type == "code_inline" else "pre", {}, [child.content]))
        elif child.tag:
            start = {"start": child.attrs["start"]} if "start" in child.attrs else {}
            found.append((child.tag, start, _children(child)))
        else:
            found.append(safe(child.content))
    return found
