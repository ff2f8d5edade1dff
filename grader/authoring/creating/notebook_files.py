"""Decides which of the files beside a master notebook go into its exercise, and who gets them.

A file that the master neither lists nor names stays out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.course.exercise_files import plain_files
from grader.course.notebooks.commands import files_run
from grader.course.notebooks.plan import Master
from grader.course.syntax import text_of
from grader.errors import UsageError, unreadable_error

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg")


class NotebookFiles(NamedTuple):
    """The contents of the files that go with a master, by their paths from its folder."""

    given: dict[str, bytes]
    """The modules and data that every student's notebook has beside it."""
    extras: dict[str, bytes]
    """The files that are only handed out, such as the pictures in the notebook's text."""
    private: dict[str, bytes]
    """The files that only the hidden tests get."""


def files_beside(path: Path, master: Master, extras: Sequence[Path]) -> NotebookFiles:
    """Sort the files in a master's folder by who gets them. `extras` are from `--extra`."""
    folder = path.absolute().parent
    tests = master.plan.tests
    hidden = "\n".join(each.code for test in tests if test.is_hidden for each in test.snippets)
    in_code = "\n".join(cell.text for cell in master.starter if cell.type == "code")
    in_prose = "\n".join(cell.text for cell in master.starter if cell.type != "code")

    private = _listed(folder, master.private_files)
    public = _listed(folder, master.public_files) | _named_in(folder, f"{in_code}\n{text_of(path)}")
    mentioned = _named_in(folder, in_prose)
    known = _listed(folder, master.public_files) | _named_in(folder, in_code) | private
    for each in sorted(public - known - mentioned):
        if each.suffix == ".py" and not re.search(rf"\b{re.escape(each.stem)}\b", in_prose):
            raise UsageError(
                f"Only a solution in {path} uses {each.name}, so that may hold an answer. Nothing "
                "was written. If students may have it, import or name it outside the solutions. If "
                "not, move what the solution needs into the solution."
            )
    pictures = {each for each in mentioned - public if each.suffix.lower() in _PICTURE_SUFFIXES}
    given = (public | mentioned) - pictures - private - {path.absolute()}
    private |= _named_in(folder, hidden) - given - pictures - {path.absolute()}
    only_handed_out = _read(folder, pictures - private)
    for each in map(Path.absolute, extras):
        top = folder if folder in each.parents else each.parent
        only_handed_out |= _read(top, _listed(top, [each.relative_to(top).as_posix()]) - given)
    return NotebookFiles(_read(folder, given), only_handed_out, _read(folder, private))


def _listed(folder: Path, names: Iterable[str]) -> set[Path]:
    """Return the files that these paths stand for. Raise UsageError if one is not in the folder."""
    found: set[Path] = set()
    for name in names:
        if Path(name).is_absolute() or ".." in Path(name).parts or not (folder / name).exists():
            raise UsageError(f"{name} is not in {folder}. Put it there, or take it off the list.")
        found.update(plain_files(folder, name))
    return found


def _named_in(folder: Path, text: str) -> set[Path]:
    """Return the folder's files that a text names or imports, and those that such modules do."""
    found: set[Path] = set()
    texts = [text]
    while texts:
        new = set(_directly_named(folder, texts.pop())) - found
        found |= new
        texts += (text_of(each) for each in new if each.suffix in (".py", ".ipynb"))
    return found


def _directly_named(folder: Path, text: str) -> Iterator[Path]:
    imported = set(re.findall(r"(?m)^[ \t]*(?:from|import)\s+(\w+)", text))
    notebooks = set(files_run(text).values())
    for entry in sorted(folder.iterdir()):
        name = re.escape(entry.name)
        if entry.suffix == ".ipynb":  # Another master has solutions, so only `%run` counts.
            is_named = entry.name in notebooks
        elif entry.is_dir():
            is_named = entry.name in imported or bool(
                re.search(rf"""["'(](\./)?{name}[/"']""", text)
            )
        else:
            is_imported = entry.suffix == ".py" and entry.stem in imported
            is_named = is_imported or bool(re.search(rf"(?<![\w.-]){name}(?![\w-])", text))
        if is_named:
            files = list(plain_files(folder, entry.name))
            named = [each for each in files if each.relative_to(folder).as_posix() in text]
            # A folder is taken whole, unless the text names single files in it.
            yield from files if entry.name in imported else named or files


def _read(folder: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    try:
        return {each.relative_to(folder).as_posix(): each.read_bytes() for each in sorted(paths)}
    except OSError as error:
        raise unreadable_error(error.filename, error) from None
