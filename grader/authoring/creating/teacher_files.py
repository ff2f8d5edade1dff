"""Reads and parses the solutions and tests that a teacher gives to `grade new`."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.course.languages import PYTHON
from grader.course.languages.python.parsing import parse
from grader.course.submissions.sources import MAX_SOURCE
from grader.course.syntax import doctest_tree
from grader.decoding import decode
from grader.errors import UsageError

_DOCTEST_SUFFIXES = (".txt", ".rst", ".md", ".doctest")
_TEST_FILE_PATTERNS = ("test_*.py", "*_test.py", "test*.txt", "test*.rst")
IMPORTING_FUNCTIONS = ("import_module", "run_module", "importorskip", "__import__")


@dataclass(frozen=True, eq=False)
class TeacherFile:
    """A Python module or a text file of doctests from the teacher's folder."""

    path: Path
    """The path as the teacher wrote it, for use in messages."""
    data: bytes
    """The bytes to write into the course."""
    text: str
    tree: ast.Module
    """The parsed code. For a file of doctests, that is the code of its examples."""

    @classmethod
    def read(cls, path: Path) -> "TeacherFile":
        """Read and parse the file. Raise UsageError if either step fails."""
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SOURCE + 1)
            if len(data) > MAX_SOURCE:
                raise SyntaxError("it is over 1 MB")
            text, is_encoding_guessed = decode(data)
            tree = doctest_tree(text) if _is_doctest(path, text) else parse(text)
        except OSError as error:
            message = f"{path}: cannot be read ({error.strerror}). Give a .py file."
            raise UsageError(message) from None
        except SyntaxError as error:
            place = f"{path}:{error.lineno}" if error.lineno else path
            message = f"{place}: Python cannot read this ({error.msg}). Correct it."
            raise UsageError(message) from None
        # Python cannot import UTF-16 or undeclared cp1252, so such a file is converted to UTF-8.
        if is_encoding_guessed or b"\0" in data:
            data = text.encode()
        return cls(path, data, text, tree)

    @property
    def absolute_path(self) -> Path:
        return Path(os.path.abspath(self.path))

    @property
    def is_doctest(self) -> bool:
        return _is_doctest(self.path, self.text)

    @property
    def has_tests(self) -> bool:
        return self.is_doctest or bool(re.search(r"\bdef test", self.text))

    def imported_modules(self) -> Iterator[str]:
        """Yield the name of each module that the code imports anywhere, by statement or by call.

        The name from a relative import starts with its dots.
        """
        for node in ast.walk(self.tree):
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module, _, level):
                    yield "." * level + (module or "")
                case ast.Call(function, [ast.Constant(str(name)), *_]):
                    if ast.unparse(function).endswith(IMPORTING_FUNCTIONS):
                        yield name

    def required_modules(self) -> Iterator[str]:
        """Yield the modules in the top-level absolute imports, which the file needs to load."""
        for node in self.tree.body:
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(str(module), _, 0):
                    yield module


def _is_doctest(path: Path, text: str) -> bool:
    return path.suffix in _DOCTEST_SUFFIXES and ">>> " in text


def read_tests(paths: Iterable[Path]) -> list[TeacherFile]:
    """Read the test files at these paths. For a folder, read all the test files under it."""
    found: dict[Path, TeacherFile] = {}
    for path in paths:
        if inside := _files_under(path, _TEST_FILE_PATTERNS):
            files = [file for file in map(TeacherFile.read, inside) if file.has_tests]
        elif path.is_dir():
            raise UsageError(f"{path} has no file named test_*.py. Name the test files themselves.")
        else:
            files = [TeacherFile.read(path)]
        for file in files:
            found.setdefault(file.absolute_path, file)
    return list(found.values())


def read_solutions(paths: Iterable[Path]) -> list[TeacherFile]:
    """Read the solution files at these paths. For a folder, read the modules under it.

    A folder's tests, conftest.py and any `__init__.py` that defines nothing are skipped.
    """
    found: dict[Path, TeacherFile] = {}
    for path in paths:
        if inside := _files_under(path, ["*.py"]):
            files = [file for file in map(TeacherFile.read, inside) if _is_solution(file)]
        else:
            files = [TeacherFile.read(path)]
        for file in files:
            found.setdefault(file.absolute_path, file)
    if not found:
        raise UsageError("--solution names no module. Give the files that students write.")
    return list(found.values())


def _is_solution(file: TeacherFile) -> bool:
    if file.has_tests or file.path.stem == "conftest":
        return False
    return file.path.stem != "__init__" or bool(PYTHON.names_defined(file.text))


def _files_under(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """Return the files that match a pattern, except in hidden folders and virtual environments."""
    found = []
    for path in sorted(path for pattern in patterns for path in folder.rglob(pattern)):
        parts = path.relative_to(folder).parts
        if not any(part.startswith(".") or part in ("venv", "site-packages") for part in parts):
            found.append(path)
    return found
