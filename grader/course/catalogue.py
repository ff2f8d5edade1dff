"""`Course`, which lists the exercises in a course's folder and finds one by a short name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from grader.errors import UsageError, suggest

WORKSPACE_FILE = "plygrade-workspace.yaml"


@dataclass(frozen=True)
class Course:
    """A folder that holds `exercises/` and, unless it is a handout, `solutions/`."""

    root: Path

    @cached_property
    def ids(self) -> list[str]:
        """The ids of the exercises, in natural order: "lab-2" comes before "lab-10"."""
        try:
            folders = [path for path in (self.root / "exercises").iterdir() if path.is_dir()]
        except OSError:
            return []
        names = [folder.name for folder in folders if not folder.name.startswith((".", "_"))]
        return sorted(names, key=_natural_sort_key)

    @property
    def is_builtin(self) -> bool:
        return self.root == builtin().root

    @property
    def private_folders(self) -> list[Path]:
        """The folders that no submission may read: `solutions/` here and in the built-in course."""
        return [self.root / "solutions", builtin().root / "solutions"]

    def find_all(self, words: Iterable[str]) -> list[str]:
        """Return the id of the exercise that each word names, without duplicates."""
        return list(dict.fromkeys(map(self.find, words)))

    def find(self, word: str) -> str:
        """Return the id of the exercise that a user has named. Raise UsageError if that is unclear.

        Short forms are accepted: `3`, `03` and `ex3` all mean `exercise-03`.
        """
        word = Path(word).name or word  # Tab completion gives a path: exercises/exercise-03/
        if word in self.ids:
            return word
        matches = [id for id in self.ids if id.lower() == word.lower()]
        number = re.fullmatch(r"(?:ex(?:ercise)?[-_]?)?(\d{1,9})", word.lower())
        if number and not matches:
            numbered = [id for id in self.ids if number_of(id) == int(number[1])]
            matches = [id for id in numbered if id.startswith("exercise-")] or numbered
        if len(matches) == 1:
            return matches[0]
        raise UsageError(f'There is no exercise "{word}". {suggest(word, matches or self.ids)}')


@dataclass(frozen=True)
class AbsentCourse(Course):
    """A course that is not on this machine. Only the ids of its exercises are known."""

    known_ids: tuple[str, ...] = ()

    @cached_property
    def ids(self) -> list[str]:
        return list(self.known_ids)


@cache
def number_of(id: str) -> int | None:
    """Return the number at the end of an exercise's id, or None if there is none."""
    digits = re.search(r"\d{1,9}$", id)
    return int(digits[0]) if digits else None


def _natural_sort_key(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def builtin() -> Course:
    """Return the course that comes with Plygrade, whether it is installed or run from a clone."""
    package = Path(__file__).resolve().parent.parent
    installed = package / "builtin"
    return Course(installed if installed.is_dir() else package.parent)


def cwd_and_parents() -> list[Path]:
    """Return the current folder, followed by each of its parents."""
    try:
        here = Path.cwd()
    except OSError as error:
        raise UsageError("The current folder no longer exists. Change to another.") from error
    return [here, *here.parents]


def short_path(path: Path) -> Path:
    """Return a path relative to the current folder if it is inside that, or else unchanged."""
    try:
        return path.relative_to(Path.cwd())
    except (ValueError, OSError):
        return path
