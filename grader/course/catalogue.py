"""A course, and the exercises in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from grader.errors import UsageError, suggest

WORKSPACE_FILE = "plygrade-workspace.yaml"


@dataclass(frozen=True)
class Course:
    root: Path

    @cached_property
    def ids(self) -> list[str]:
        try:
            folders = [path for path in (self.root / "exercises").iterdir() if path.is_dir()]
        except OSError:
            return []
        names = [folder.name for folder in folders if not folder.name.startswith((".", "_"))]
        return sorted(names, key=_in_natural_order)

    @property
    def is_builtin(self) -> bool:
        return self.root == builtin().root

    @property
    def private_folders(self) -> list[Path]:
        """What no submission may read or bring along: these solutions, and the built-in ones."""
        return [self.root / "solutions", builtin().root / "solutions"]

    def find_all(self, words: Iterable[str]) -> list[str]:
        """The ids that some words mean, each once."""
        return list(dict.fromkeys(map(self.find, words)))

    def find(self, word: str) -> str:
        """The id that a person means. `3` and `03` also mean `exercise-03`."""
        word = Path(word).name or word  # What a shell completes: exercises/exercise-03/
        if word in self.ids:
            return word
        matches = [id for id in self.ids if id.lower() == word.lower()]
        if not matches and (
            typed := re.fullmatch(r"(?:ex(?:ercise)?[-_]?)?(\d{1,9})", word.lower())
        ):
            numbered = [id for id in self.ids if number_of(id) == int(typed[1])]
            matches = [id for id in numbered if id.startswith("exercise-")] or numbered
        if len(matches) == 1:
            return matches[0]
        raise UsageError(f'There is no exercise "{word}". {suggest(word, matches or self.ids)}')


@cache
def number_of(id: str) -> int | None:
    digits = re.search(r"\d{1,9}$", id)
    return int(digits[0]) if digits else None


def _in_natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def builtin() -> Course:
    package = Path(__file__).resolve().parent.parent
    installed = package / "builtin"
    return Course(installed if installed.is_dir() else package.parent)


def here_and_above() -> list[Path]:
    try:
        here = Path.cwd()
    except OSError as error:
        raise UsageError("The current folder no longer exists. Change to another.") from error
    return [here, *here.parents]


def near(path: Path) -> Path:
    """A path as short as it can be from the current folder."""
    try:
        return path.relative_to(Path.cwd())
    except (ValueError, OSError):
        return path
