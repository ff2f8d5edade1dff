"""Extracts the text that a student typed into an LMS's text box. A download holds it as HTML."""

from collections.abc import Sequence
from html.parser import HTMLParser

from grader.course.languages.source import Rejected, Source
from grader.course.submissions.files import File
from grader.course.submissions.sources import MAX_SOURCE
from grader.decoding import decode


class _TextExtractor(HTMLParser):
    """Collects the visible text of a web page, with a line break before each paragraph."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._tag = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("p", "br", "div", "li", "pre"):
            self.pieces.append("\n")
        self._tag = tag

    def handle_endtag(self, tag: str) -> None:
        self._tag = ""

    def handle_data(self, data: str) -> None:
        if self._tag not in ("style", "script", "title") and data.strip("\n "):
            self.pieces.append(data.replace("\xa0", " "))


def typed_text(files: Sequence[File], path: str) -> list[Source]:
    """Return what a student typed into an LMS's text box, from the web page at `path` in `files`.

    The list has one source, or none if the page cannot be read. The text is only for the teacher to
    read. It is never run, because an LMS's editor changes indentation and quotes.
    """
    parser = _TextExtractor()
    try:
        pages = [decode(each.read(MAX_SOURCE)).text for each in files if each.path == path]
        parser.feed("".join(pages))
    except (Rejected, AssertionError):  # The parser asserts on some broken declarations.
        return []
    if not pages:
        return []
    return [Source(path, "".join(parser.pieces).strip("\n"))]
