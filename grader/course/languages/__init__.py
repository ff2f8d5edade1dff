"""The programming languages that a submission may be written in.

Each language is one object, which can read, compile and start a program. Start with `base.py`,
which has their interface. `source.py` has `Source`, the text of one file of code.
"""

from grader.course.languages.base import Language
from grader.course.languages.java import Java
from grader.course.languages.python import Python
from grader.course.languages.source import Source

PYTHON = Python()
JAVA = Java()
LANGUAGES: tuple[Language, ...] = (JAVA, PYTHON)
"""All languages, in the order in which they are tried. Python is last: it claims every file."""


def language_of(source: Source) -> Language:
    """Return the language that a file is written in, going by its name and its text."""
    return next(each for each in LANGUAGES if each.claims(source.name, source.text))
