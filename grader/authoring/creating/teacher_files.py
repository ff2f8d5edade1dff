"""Reads the code that a teacher brings, and finds the files that it leads to."""

import ast
import os
import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from grader.course.languages import PYTHON
from grader.course.languages.python.outline import paths_named
from grader.course.languages.python.parsing import parse
from grader.course.submissions.sources import MAX_SOURCE
from grader.course.syntax import doctest_tree
from grader.decoding import decode
from grader.errors import UsageError, unreadable

OF_THE_GRADER = {"pytest", "_pytest", "grader", "pytest_timeout", "gradescope_utils"}
_WORD = re.compile(r"[\w*./-]+")
_DOCTESTS = (".txt", ".rst", ".md", ".doctest")


@dataclass(frozen=True, eq=False)
class TeacherFile:
    path: Path
    data: bytes
    text: str
    tree: ast.Module

    @classmethod
    def read(cls, path: Path) -> "TeacherFile":
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SOURCE + 1)
            if len(data) > MAX_SOURCE:
                raise SyntaxError("it is over 1 MB")
            text, guessed = decode(data)
            tree = doctest_tree(text) if _is_doctest(path, text) else parse(text)
        except OSError as error:
            raise UsageError(
                f"{path}: cannot be read ({error.strerror}). Give a .py file."
            ) from None
        except SyntaxError as error:
            place = f"{path}:{error.lineno}" if error.lineno else path
            raise UsageError(
                f"{place}: Python cannot read this ({error.msg}). Correct it."
            ) from None
        # pytest reads only what Python does, and that is not UTF-16 or undeclared cp1252.
        return cls(path, text.encode() if guessed or b"\0" in data else data, text, tree)

    @property
    def whole_path(self) -> Path:
        return Path(os.path.abspath(self.path))

    @property
    def is_doctest(self) -> bool:
        return _is_doctest(self.path, self.text)

    @property
    def has_tests(self) -> bool:
        return self.is_doctest or bool(re.search(r"\bdef test", self.text))

    def imported(self) -> Iterator[str]:
        for node in ast.walk(self.tree):
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module, _, level):
                    yield "." * level + (module or "")
                case ast.Call(function, [ast.Constant(str(name)), *_]):
                    ways = ("import_module", "run_module", "importorskip", "__import__")
                    yield from [name] * ast.unparse(function).endswith(ways)

    def required(self) -> Iterator[str]:
        """The modules without which it does not load."""
        for node in self.tree.body:
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(str(module), _, 0):
                    yield module


def _is_doctest(path: Path, text: str) -> bool:
    return path.suffix in _DOCTESTS and ">>> " in text


def read_tests(paths: Iterable[Path]) -> list[TeacherFile]:
    """A folder stands for the test files in it."""
    found: dict[Path, TeacherFile] = {}
    for path in paths:
        patterns = ("test_*.py", "*_test.py", "test*.txt", "test*.rst")
        inside = sorted(each for pattern in patterns for each in path.rglob(pattern))
        inside = [each for each in inside if not _is_foreign(each.relative_to(path))]
        if path.is_dir() and not inside:
            raise UsageError(f"{path} has no file named test_*.py. Name the test files themselves.")
        for code in map(TeacherFile.read, inside or [path]):
            if code.has_tests or not inside:
                found.setdefault(code.whole_path, code)
    return list(found.values())


def read_solutions(paths: Iterable[Path]) -> list[TeacherFile]:
    """A folder stands for its modules, but for tests and an `__init__.py` that defines nothing."""
    found: dict[Path, TeacherFile] = {}
    for path in paths:
        inside = [
            each for each in sorted(path.rglob("*.py")) if not _is_foreign(each.relative_to(path))
        ]
        for code in map(TeacherFile.read, inside or [path]):
            is_marker = code.path.stem == "__init__" and not PYTHON.names_defined(code.text)
            if not (inside and (is_marker or code.has_tests or code.path.stem == "conftest")):
                found.setdefault(code.whole_path, code)
    if not found:
        raise UsageError("--solution names no module. Give the files that students write.")
    return list(found.values())


def _is_foreign(below: Path) -> bool:
    return any(part[0] == "." or part in ("venv", "site-packages") for part in below.parts)


def is_installed(module: str) -> bool:
    top = module.partition(".")[0]
    if not top or top in sys.stdlib_module_names:
        return bool(top)
    spec = find_spec(top)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return bool(re.search("(site|dist)-packages", str(places)))


@dataclass
class Reached:
    """What some code leads to. Files are known by their paths from the student's folder."""

    files: dict[str, bytes] = field(default_factory=dict)
    spelled_out: set[str] = field(default_factory=set)
    """Those of the files that are named one by one, and not only by their folder."""
    modules: dict[str, TeacherFile] = field(default_factory=dict)
    """The code itself, and the modules among the files."""

    @property
    def codes(self) -> list[TeacherFile]:
        return list(self.modules.values())


def reached(
    codes: Mapping[str, TeacherFile], tops: Sequence[Path], skipped: Collection[str]
) -> Reached:
    """`tops` are the teacher's folders that may stand for the student's."""
    found, words, pending = Reached(), set[str](), list(codes.items())
    own = {each.whole_path for each in codes.values()}
    while pending:
        name, code = pending.pop()
        found.modules[name] = code
        words.update(posixpath.basename(each) for each in _names_in(name, code))
        for below, path in (each for top in tops for each in _files_named(top, name, code)):
            if not (below in found.files or below in skipped or below in codes or path in own):
                if path.suffix == ".py":
                    pending.append((below, TeacherFile.read(path)))
                found.files[below] = pending[-1][1].data if path.suffix == ".py" else _read(path)
    found.spelled_out = {name for name in found.files if posixpath.basename(name) in words}
    return found


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def _texts(code: TeacherFile) -> set[str]:
    values = (node.value for node in ast.walk(code.tree) if isinstance(node, ast.Constant))
    return {each for each in values if type(each) is str}


def _names_in(name: str, code: TeacherFile) -> set[str]:
    scripts = {each for each in _texts(code) if re.fullmatch(r"(\w[\w-]*/)*\w[\w-]*\.py", each)}
    return {*paths_named(name, code.tree), *scripts}


def _patterns(code: TeacherFile) -> set[str]:
    """For a name that is put together in an f-string, or is a word of a shell's command."""
    texts = {word for text in _texts(code) if len(text) < 300 for word in _WORD.findall(text)}
    for node in ast.walk(code.tree):
        if isinstance(node, ast.JoinedStr):
            parts = (each.value if isinstance(each, ast.Constant) else "*" for each in node.values)
            texts.update(_WORD.findall("".join(map(str, parts))))
    looks_like_a_path = re.compile(r"(\w[\w-]*/)+[\w*-]+\.\w+|\w[\w*-]*\.\w+").fullmatch
    return {re.sub(r"\*+", "*", each) for each in texts if looks_like_a_path(each)}


def _files_named(top: Path, name: str, code: TeacherFile) -> Iterator[tuple[str, Path]]:
    """A name may be meant from the top, or from the folder of the file that has it."""
    folders = {each for each in _texts(code) if re.fullmatch(r"\w[\w-]*/?", each)}
    folders = {
        each for each in folders if each.strip("/") not in ("exercises", "solutions", "venv")
    }
    names, patterns = sorted(_names_in(name, code)), sorted(_patterns(code))
    for start in dict.fromkeys([top, (top / name).parent]):
        paths = [start / each for each in names]
        for folder in filter(os.path.isdir, (start / each for each in sorted(folders))):
            inside = sorted(folder.rglob("[!.]*.*"))[:500]
            paths += (each for each in inside if each.suffix[:3] != ".py")
        for pattern in patterns:
            paths += (
                each for each in sorted(start.glob(pattern))[:500] if each.suffix[:3] != ".py"
            )
        yield from ((p.relative_to(top).as_posix(), p) for p in paths if os.path.isfile(p))
