"""One object for each language that a submission may be in. `base.Language` is their interface."""

from grader.course.languages.base import Language
from grader.course.languages.java import Java
from grader.course.languages.python import Python

PYTHON, JAVA = Python(), Java()
LANGUAGES: tuple[Language, ...] = (JAVA, PYTHON)
"""A file is in the first of these that claims it."""
