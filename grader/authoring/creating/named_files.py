"""Finds the helper modules and data files that a teacher's code names, without running it.

`grade new` finds files in two steps. This module makes a first list from the imports and strings in
the code. Then `watched_files.py` runs the code, adds the other files that the tests use, and sees
which listed files the solution really opens. A data file that the solution names is handed out only
if it was opened, unless the run could not be watched.

Watching cannot replace this first step, for these reasons:

- A run shows that a file was opened, but not who chose it. If the solution names the file, students
  need it. If only a test names it, it is a secret input. The code is the only evidence.
- One run opens only some of the files. A test may pick its case by the seed, so a name such as
  `f"case{n}.txt"` or the name of a folder must bring all the matching files.
- A script that a test starts has its own process, which is not watched.
- The packages that the helper modules import must be known before anything can run.
"""

import ast
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.languages.python.outline import paths_named
from grader.errors import unreadable_error

_MAX_FILES_PER_PATTERN = 500
_MAX_COMMAND_LENGTH = 300
"""The length from which a string is no longer searched for words that look like paths."""
_WORD = re.compile(r"[\w*./-]+")
_PATH_PATTERN = re.compile(r"(\w[\w-]*/)+[\w*-]+\.\w+|\w[\w*-]*\.\w+")
_SCRIPT_PATH = re.compile(r"(\w[\w-]*/)*\w[\w-]*\.py")
_FOLDER_NAME = re.compile(r"\w[\w-]*/?")
_IGNORED_FOLDERS = ("exercises", "solutions", "venv")


@dataclass
class NamedFiles:
    """The files that some code imports or names. Each key is a path from the student's folder."""

    files: dict[str, bytes] = field(default_factory=dict)
    """The contents of the files that were found."""
    named_exactly: set[str] = field(default_factory=set)
    """The files whose own names are in the code, and not just their folder or a pattern."""
    modules: dict[str, TeacherFile] = field(default_factory=dict)
    """The code that the search started from, and the Python modules that it found."""

    @property
    def code(self) -> list[TeacherFile]:
        return list(self.modules.values())


def find_named_files(
    code: Mapping[str, TeacherFile],
    roots: Sequence[Path],
    skipped: Collection[str],
    skipped_paths: Collection[Path] = (),
) -> NamedFiles:
    """Return the files that `code` imports or names, and those that the found modules name in turn.

    `roots` are the teacher's folders to search. A file is ignored if its path from there is in
    `skipped`, or its full path is in `skipped_paths`.
    """
    found = NamedFiles()
    base_names = set[str]()
    own_paths = {*skipped_paths, *(file.absolute_path for file in code.values())}
    pending = list(code.items())
    while pending:
        module_name, module = pending.pop()
        found.modules[module_name] = module
        base_names.update(map(posixpath.basename, _exact_names(module_name, module)))
        for name, path in _existing_files(module_name, module, roots):
            if name in found.files or name in skipped or name in code or path in own_paths:
                continue
            if path.suffix == ".py":
                helper = TeacherFile.read(path)
                pending.append((name, helper))
                found.files[name] = helper.data
            else:
                found.files[name] = _read(path)
    found.named_exactly = {name for name in found.files if posixpath.basename(name) in base_names}
    return found


def files_only_written(tree: ast.Module) -> set[str]:
    """Return the file names that appear in the code only in calls that write the file.

    This reads the code because a script that runs in its own process cannot be watched.

    `grade new` uses this to tell a solution's output files from its inputs.
    """
    written: list[object] = []
    strings: list[object] = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("open"), [ast.Constant(name), ast.Constant("w" | "wb"), *_]):
                written.append(name)
            case ast.Call(ast.Attribute(_, "savefig" | "to_csv"), [ast.Constant(name), *_]):
                written.append(name)
            case ast.Constant(str(text)):
                strings.append(text)
    return {str(name) for name in written if written.count(name) == strings.count(name)}


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable_error(path, error) from None


def _strings(module: TeacherFile) -> set[str]:
    values = (node.value for node in ast.walk(module.tree) if isinstance(node, ast.Constant))
    return {value for value in values if type(value) is str}


def _exact_names(module_name: str, module: TeacherFile) -> set[str]:
    """Return the paths of the modules, scripts and data files that the code names in full."""
    scripts = filter(_SCRIPT_PATH.fullmatch, _strings(module))
    return {*paths_named(module_name, module.tree), *scripts}


def _glob_patterns(module: TeacherFile) -> set[str]:
    """Return glob patterns for the paths in the code's f-strings and shell commands.

    For example, `f"case{n}.txt"` becomes `case*.txt`.
    """
    words = set()
    for text in _strings(module):
        if len(text) < _MAX_COMMAND_LENGTH:
            words.update(_WORD.findall(text))
    for node in ast.walk(module.tree):
        if isinstance(node, ast.JoinedStr):
            pieces = (each.value if isinstance(each, ast.Constant) else "*" for each in node.values)
            words.update(_WORD.findall("".join(map(str, pieces))))
    return {re.sub(r"\*+", "*", word) for word in words if _PATH_PATTERN.fullmatch(word)}


def _existing_files(
    module_name: str, module: TeacherFile, roots: Sequence[Path]
) -> Iterator[tuple[str, Path]]:
    """Yield each existing file that the module's code names, as its relative and its full path.

    `roots` are the teacher's folders to search, and the relative path starts from one of them. A
    name in the code may be relative to one of those, or to the module's own folder.
    """
    names = sorted(_exact_names(module_name, module))
    patterns = sorted(_glob_patterns(module))
    folders = sorted(filter(_FOLDER_NAME.fullmatch, _strings(module)))
    folders = [folder for folder in folders if folder.strip("/") not in _IGNORED_FOLDERS]
    for root in roots:
        for start in dict.fromkeys([root, (root / module_name).parent]):
            paths = [start / name for name in names]
            for folder in folders:
                if os.path.isdir(start / folder):
                    paths += _data_files((start / folder).rglob("[!.]*.*"))
            for pattern in patterns:
                paths += _data_files(start.glob(pattern))
            for path in filter(os.path.isfile, paths):
                yield path.relative_to(root).as_posix(), path


def _data_files(matches: Iterable[Path]) -> list[Path]:
    """Return the paths that a glob pattern matched, sorted, without Python source or bytecode.

    Only the first `_MAX_FILES_PER_PATTERN` matches are considered.
    """
    first = sorted(matches)[:_MAX_FILES_PER_PATTERN]
    return [path for path in first if not path.suffix.startswith(".py")]
