"""What a student has typed into an LMS's text box, which a download holds as a web page."""

from collections.abc import Sequence
from html.parser import HTMLParser

from grader.course.languages.source import Rejected, Source
from grader.course.submissions.files import File
from grader.course.submissions.sources import MAX_SOURCE
from grader.decoding import decode


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._tag = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.pieces += ["\n"] * (tag in ("p", "br", "div", "li", "pre"))
        self._tag = tag

    def handle_endtag(self, tag: str) -> None:
        self._tag = ""

    def handle_data(self, data: str) -> None:
        if self._tag not in ("style", "script", "title") and data.strip("\n "):
            self.pieces.append(data.replace("\xa0", " "))


def typed_text(files: Sequence[File], path: str) -> list[Source]:
    """For the teacher to read. It is never run: an editor changes indentation and quotes."""
    try:
        pages = [decode(each.read(MAX_SOURCE)).text for each in files if each.path == path]
        (parser := _Text()).feed("".join(pages))
    except (Rejected, AssertionError):  # The parser asserts on some broken declarations.
        return []
    return [Source(path, "".join(parser.pieces).strip("\n"))] * bool(pages)
