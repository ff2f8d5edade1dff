"""A submission: the files of one student for one exercise, ready for a host."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from grader.course.languages.base import Definitions
from grader.course.languages.python.outline import outline
from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Rejected, Source


@dataclass(frozen=True)
class Submission:
    main: Source
    definitions: Definitions
    modules: Mapping[str, Source] = field(default_factory=dict)
    """The student's other code, by its path from the main file's folder."""
    data: Mapping[str, bytes] = field(default_factory=dict)
    """Their other files, likewise."""
    folder: str = ""
    """The main file's folder, from the top of what was handed in."""
    shown_folder: str = ""
    """Among several files: their folder as the user has named it, for messages."""
    left_out: tuple[str, ...] = ()
    """The paths of files that are past the limits."""
    unread: tuple[str, ...] = ()
    """Why files could not be read that may be part of the answer."""
    used: tuple[str, ...] = ()
    """The modules that the main file imports, and for a lone file, the data that it names."""
    warnings: tuple[str, ...] = ()
    copy_of_starter: bool = False
    is_blank: bool = False
    """Whether no function of the task has a body yet. It may still pass a check."""
    broken: Mapping[str, Rejected] = field(default_factory=dict)
    """Among several files, those that cannot be read. Each is graded as if it were missing."""
    compares_identity: bool = False
    """Whether its code uses `is` on something other than None, True and False."""

    @property
    def looks_unstarted(self) -> bool:
        return self.is_blank or self.copy_of_starter


def with_texts(submission: Submission, texts: Mapping[str, str], main: str) -> Submission | None:
    """A Python submission with other texts for some files. None if one does not compile."""
    for name, text in texts.items():
        try:
            definitions = outline(parse(text))
        except SyntaxError:
            return None
        if name == main:
            source = replace(submission.main, text=text)
            submission = replace(submission, main=source, definitions=definitions)
        else:
            modules = {**submission.modules, name: replace(submission.modules[name], text=text)}
            submission = replace(submission, modules=modules)
    return replace(submission, copy_of_starter=False, is_blank=False)
