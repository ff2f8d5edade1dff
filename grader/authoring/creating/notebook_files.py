"""Decides which of the files beside a master notebook go into its exercise, and who gets them.

A file that the master neither lists nor names stays out. If the master names only a folder, its
text does not say which of the files are for students. `from_notebook.py` then watches it run.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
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
    undecided: dict[str, bytes]
    """The other files in the folders that the master names. Students get those that it needs."""
    secret: set[str]
    """The undecided files that are code, or that a hidden test names."""

    def without(self, names: Collection[str]) -> "NotebookFiles":
        """Return the files, with these names left out."""
        given, private, undecided = (
            {name: data for name, data in files.items() if name not in names}
            for files in (self.given, self.private, self.undecided)
        )
        return self._replace(given=given, private=private, undecided=undecided)

    def decided(self, needed: Collection[str]) -> "NotebookFiles":
        """Return the files, with the `needed` ones of the undecided given, and the rest private.

        Code that the master neither needs nor names may be a solution, so it is left out.
        """
        given, private = dict(self.given), dict(self.private)
        for name, data in self.undecided.items():
            if name in needed:
                given[name] = data
                private.pop(name, None)
            elif not name.endswith(".py"):
                private[name] = data
        return NotebookFiles(given, self.extras, private, {}, set())


def files_beside(path: Path, master: Master, extras: Sequence[Path]) -> NotebookFiles:
    """Sort the files in a master's folder by who gets them. `extras` are from `--extra`."""
    folder = path.absolute().parent
    tests = master.plan.tests
    hidden = "\n".join(each.code for test in tests if test.is_hidden for each in test.snippets)
    in_code = "\n".join(cell.text for cell in master.starter if cell.type == "code")
    in_prose = "\n".join(cell.text for cell in master.starter if cell.type != "code")

    private = _listed(folder, master.private_files)
    listed_public = _listed(folder, master.public_files)
    with_solutions = f"{in_code}\n{text_of(path)}"
    public = listed_public | _named_in(folder, with_solutions)
    mentioned = _named_in(folder, in_prose)
    known = listed_public | _named_in(folder, in_code) | private
    _refuse_modules_of_solutions(path, public - known - mentioned, in_prose)
    pictures = {each for each in mentioned - public if each.suffix.lower() in _PICTURE_SUFFIXES}
    given = (public | mentioned) - pictures - private - {path.absolute()}
    # A package that students import may have a module that is only for the hidden tests.
    for_hidden = {
        each
        for each in given - listed_public
        if each.parent != folder
        and _is_named(each, folder, hidden)
        and not _is_named(each, folder, f"{in_code}\n{in_prose}")
    }
    given -= for_hidden
    named_by_hidden = _named_in(folder, hidden) - given - pictures - {path.absolute()}
    modules = [text_of(each) for each in given | named_by_hidden if each.suffix == ".py"]
    in_folders = _in_named_folders(folder, "\n".join([with_solutions, hidden, *modules]))
    undecided = (in_folders | for_hidden) - given - private - pictures
    for_hidden |= named_by_hidden

    only_handed_out = _read(folder, pictures - private)
    for each in map(Path.absolute, extras):
        top = folder if folder in each.parents else each.parent
        listed = _listed(top, [each.relative_to(top).as_posix()])
        given |= listed & (undecided | for_hidden)
        only_handed_out |= _read(top, listed - given)
    undecided -= given
    secret = {each for each in undecided if each in for_hidden or each.suffix == ".py"}
    return NotebookFiles(
        _read(folder, given),
        only_handed_out,
        _read(folder, (private | for_hidden) - given),
        _read(folder, undecided),
        {each.relative_to(folder).as_posix() for each in secret},
    )


def _refuse_modules_of_solutions(master_path: Path, files: set[Path], prose: str) -> None:
    """Raise UsageError if these files, which only solutions use, include a module.

    A module that the notebook's prose mentions is meant for students, and is allowed.
    """
    for each in sorted(files):
        if each.suffix == ".py" and not re.search(rf"\b{re.escape(each.stem)}\b", prose):
            raise UsageError(
                f"Only a solution in {master_path} uses {each.name}, so that may hold an answer. "
                "Nothing was written. If students may have it, import or name it outside the "
                "solutions. If not, move what the solution needs into the solution."
            )


def _is_named(path: Path, folder: Path, text: str) -> bool:
    """Return whether a text has a file's path or, if the file is a module, its name."""
    if path.suffix == ".py" and re.search(rf"\b{re.escape(path.stem)}\b", text):
        return True
    return path.relative_to(folder).as_posix() in text


def _in_named_folders(folder: Path, text: str) -> set[Path]:
    """Return the files of the folders that a text names, other than as part of a file's path.

    Notebooks are left out, because another master has solutions.
    """
    found: set[Path] = set()
    for entry in filter(Path.is_dir, folder.iterdir()):
        if entry.name not in text:
            continue
        files, rest = list(plain_files(folder, entry.name)), text
        for each in files:
            rest = rest.replace(each.relative_to(folder).as_posix(), "")
        if _names_folder(entry, rest):
            found.update(each for each in files if each.suffix != ".ipynb")
    return found


def _names_folder(entry: Path, text: str) -> bool:
    return bool(re.search(rf"""["'(](\./)?{re.escape(entry.name)}[/"']""", text))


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
            is_named = entry.name in imported or _names_folder(entry, text)
        else:
            is_imported = entry.suffix == ".py" and entry.stem in imported
            is_named = is_imported or bool(re.search(rf"(?<![\w.-]){name}(?![\w-])", text))
        if not is_named:
            continue
        for each in plain_files(folder, entry.name):
            # A package is taken whole. Of any other folder, only the files that are named are.
            is_in_package = entry.name in imported and each.suffix != ".ipynb"
            if is_in_package or each == entry or each.relative_to(folder).as_posix() in text:
                yield each


def _read(folder: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    try:
        return {each.relative_to(folder).as_posix(): each.read_bytes() for each in sorted(paths)}
    except OSError as error:
        raise unreadable_error(error.filename, error) from None
