"""The result of a recipe, and the pieces that all recipes use to build it."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.syntax import joined
from grader.errors import UsageError

_ADAPTERS = Path(__file__).with_name("adapters")
GUIDE = "docs/guides/other-kinds-of-tests.md"


@dataclass(frozen=True)
class ConvertedSuite:
    """A pytest suite that runs another tool's tests. Keys are paths from a student's folder."""

    tool: str
    reference: dict[str, TeacherFile]
    """The solution files, at the paths where the tool's tests expect them."""
    roots: list[Path]
    """The teacher's folders that the paths start from. The first is that of the solution."""
    test: TeacherFile
    """The test file that the recipe has written."""
    files: dict[str, bytes]
    """The adapter, and those of the tool's files that are copied as they are."""
    points: float
    cpu_seconds: float
    """The time for one check, so that a slow program which the tool accepts still passes."""
    memory_mb: int = 0
    """The memory that a program needs under this tool, if that is more than the default."""
    helpers: dict[str, TeacherFile] = field(default_factory=dict)
    """The tool's modules. The files that they import or name are copied too."""
    code: dict[str, TeacherFile] = field(default_factory=dict)
    """Those of `files` that are only read for the names and packages that they use."""
    has_doctests: bool = False
    """Whether the tests have all the globals of the student's module, as a doctest has."""
    can_be_shown: bool = True
    """Whether one test can be handed out without the others, for `grade new --show`."""
    notes: list[str] = field(default_factory=list)
    """What the teacher should know about the differences from the tool."""


class WrittenTest(NamedTuple):
    """One test function that a recipe writes."""

    name: str
    """The tool's own name for the check or question."""
    title: str
    decorators: list[str]
    body: str
    parameters: str = ""


def write_test_file(
    path: Path, header: str, tests: Sequence[WrittenTest], also_runs: Iterable[ast.Module] = ()
) -> TeacherFile:
    """Return a test file that has `header` and then these tests, as if it were at `path`.

    `also_runs` is the code that the tests have only as text. It becomes part of the file's tree.
    """
    parts = [header.strip()]
    taken = set[str]()
    for test in tests:
        name = "test_" + re.sub(r"\W", "_", test.name, flags=re.ASCII).removeprefix("test_")
        while name in taken:
            name += "_again"
        taken.add(name)
        title = " ".join(test.title.split()).replace("\\", "\\\\").replace('"', '\\"')
        lines = [f"@{each}" for each in test.decorators]
        lines += [f"def {name}({test.parameters}):", f'    """{title}"""', f"    {test.body}"]
        parts.append("\n".join(lines))
    text = "\n\n\n".join(parts) + "\n"
    return TeacherFile(path, text.encode(), text, joined([ast.parse(text), *also_runs]))


def adapter_files(name: str) -> dict[str, bytes]:
    """Return the files of the adapter with this name, which is a module or a package."""
    paths = [*_ADAPTERS.glob(f"{name}.py"), *sorted(_ADAPTERS.glob(f"{name}/*.py"))]
    return {path.relative_to(_ADAPTERS).as_posix(): path.read_bytes() for path in paths}


def unsupported(path: Path, line: int, feature: str, fix: str) -> UsageError:
    """Return the error for a feature of another tool that cannot be converted."""
    return UsageError(f"{path}:{line}: {feature} is not supported. {fix} See {GUIDE}.")


def line_of(text: str, part: str) -> int:
    """Return the number of the first line that has `part`, or 1 if none has."""
    return text.count("\n", 0, max(text.find(part), 0)) + 1


def only_one(paths: Sequence[Path], what: str) -> Path:
    """Return the only one of the paths. Raise UsageError if there are several."""
    if len(paths) > 1:
        raise UsageError(
            f"{paths[0]} and {paths[1]} are both {what}. An exercise has one, so give only that "
            "one to --tests."
        )
    return paths[0]


def place_by_name(
    solutions: Sequence[TeacherFile], expected: Sequence[str], listed_in: Path
) -> dict[str, TeacherFile]:
    """Return the solutions by the `expected` paths, which the tool's config file lists.

    A solution goes to the path with its own file name, or to the only path if there is only one.
    """
    by_file_name = {Path(name).name: name for name in expected}
    placed: dict[str, TeacherFile] = {}
    for file in solutions:
        name = expected[0] if len(expected) == 1 else by_file_name.get(file.path.name)
        if not name or name in placed:
            raise UsageError(
                f"{listed_in} says that students write {', '.join(expected)}. It is not clear "
                f"which of those {file.path} is. Give each solution the name of its file."
            )
        placed[name] = file
    return placed
