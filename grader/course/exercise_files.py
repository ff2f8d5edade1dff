"""Finds the files of one exercise: its starter, reference, tests and data.

`exercise.py` builds on this, and adds what can be learnt by reading the code in those files.
"""

import ast
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.course import handout
from grader.course.languages import PYTHON
from grader.course.languages.base import Language
from grader.course.model import Spec
from grader.course.syntax import text_of, tree_of
from grader.errors import UsageError, nearest, unreadable_error

PROGRAM_FOLDERS = ("right", "wrong")
"""The subfolders of `solutions/ID/` that hold the author's other right and wrong programs."""
_NOT_TEST_MODULES = ("conftest", "__init__")
_FOLDERS_NOT_DIGESTED = ("__pycache__", "right")
_MAX_DATA_BYTES = 8 * 2**20
_MAX_DATA_FILES = 500


@dataclass(frozen=True)
class ExerciseFiles:
    """Finds an exercise's files, in `exercises/ID/` (public) and `solutions/ID/` (private).

    This is the base class of `Exercise`.
    """

    id: str
    root: Path
    """The course's folder."""
    spec: Spec
    """The contents of `exercise.yaml`."""
    language: Language = PYTHON
    """The language whose starter, reference and signatures this object describes."""
    is_visible_part: bool = False
    """Whether the visible tests take the place of the suite. See `Exercise.visible_part`."""

    # The two folders, and the files that have fixed names.

    @cached_property
    def public(self) -> Path:
        """The folder `exercises/ID/`, which students may see."""
        return self.root / "exercises" / self.id

    @cached_property
    def private(self) -> Path:
        """The folder `solutions/ID/`, which has the reference and the hidden suite."""
        return self.root / "solutions" / self.id

    @property
    def yaml_file(self) -> Path:
        return self.public / "exercise.yaml"

    @property
    def lesson(self) -> Path:
        return self.public / "lesson.md"

    @property
    def key_file(self) -> Path:
        """The path of the answer key for the lesson's questions."""
        return self.private / "answers.yaml"

    @property
    def practice_file(self) -> Path:
        """The path of the author's code that makes practice inputs."""
        return self.private / "practice.py"

    @property
    def practice_data(self) -> Path:
        """The path at which `grade verify` stores the practice inputs and their answers."""
        return self.private / "practice.json"

    @property
    def question_makers(self) -> Path:
        """The path of the author's code that generates questions."""
        return self.private / "question_makers.py"

    @cached_property
    def wrong(self) -> dict[str, list[Path]]:
        """The paths of the author's deliberately wrong programs, by the id of their mistake.

        The programs for the mistake `NAME` are `wrong/NAME.py`, `wrong/NAME.2.py` and so on.
        """
        found: dict[str, list[Path]] = {}
        for path in sorted(self.private.glob("wrong/[!._]*.py"), key=lambda path: path.stem):
            found.setdefault(path.name.partition(".")[0], []).append(path)
        return found

    @cached_property
    def is_handed_out(self) -> bool:
        """Whether this exercise is in a handout, and so has no reference or hidden suite."""
        if self.is_visible_part:
            return False
        if self.spec.is_notebook and self.reference.is_file():
            return False
        return not self.suite and (self.public / handout.NAME).is_file()

    @cached_property
    def handout(self) -> handout.Handout:
        """The contents of `handout.json`. Use this only if `is_handed_out` is true."""
        return handout.Handout.read(self.public / handout.NAME)

    # The files that a student edits.

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the files that a student edits. Each of these is called a part."""
        return tuple(map(self.language.file_name, self.spec.file))

    @property
    def file(self) -> str:
        """The name of the main file that a student edits. It is the one that is run as a script.

        If the exercise asks for several files, this is the first.
        """
        return self.parts[0]

    @property
    def is_one_file(self) -> bool:
        """Whether a student edits just one file, and that file is not in a subfolder."""
        return len(self.spec.file) == 1 and "/" not in self.spec.file[0]

    @property
    def modules(self) -> list[str]:
        """The names under which tests import the student's files, such as "solution"."""
        if self.spec.is_notebook:
            return [self.file.removesuffix(".ipynb").replace(".", "_")]
        return [name.removesuffix(".py").replace("/", ".") for name in self.spec.file]

    @property
    def starter(self) -> Path:
        return self.public / self.file

    @property
    def reference(self) -> Path:
        return self.private / self.file

    @cached_property
    def starter_text(self) -> str:
        return text_of(self.starter)

    def is_starter(self, text: str) -> bool:
        """Return whether a text is the unchanged starter, ignoring differences in whitespace."""
        return text.split() == self.starter_text.split()

    def top_of(self, file: Path) -> Path:
        """Return the student's folder, given the path of their copy of the main file."""
        return file.parents[self.file.count("/")]

    # The tests.

    @property
    def suite_folder(self) -> Path:
        return self.public if self.is_visible_part else self.private

    @cached_property
    def suite(self) -> list[Path]:
        """The test files that the judge runs. Empty if the exercise has no hidden suite."""
        if self.is_visible_part:
            return [self.public / name for name in self.visible_tests if name.endswith(".py")]
        if self.spec.is_notebook:  # The tests are cells of the reference.
            return []
        with_doctests = self.spec.isolation == "shared"
        at_top = [path for path in self._suite_paths if path.parent == self.private]
        # Tests in subfolders count only if there are none at the top.
        return _tests_among(at_top, with_doctests) or _tests_among(self._suite_paths, with_doctests)

    @property
    def suite_code(self) -> list[Path]:
        """All Python files of the suite: its tests, its conftest.py and its helper modules."""
        return [path for path in self._suite_paths if path.suffix == ".py"]

    @cached_property
    def _suite_paths(self) -> list[Path]:
        if self.is_visible_part:
            return list(self.visible_files.values())
        references = [self.private / name for name in self.spec.file]
        others = (self.practice_file, self.question_makers, *references)
        depth = len(self.private.parts)
        return [
            path
            for path in plain_files(self.private)
            if path.parts[depth] not in PROGRAM_FOLDERS and path not in others
        ]

    @cached_property
    def visible_files(self) -> dict[str, Path]:
        """Every file under the `visible_tests` key of exercise.yaml, by name.

        This includes any conftest.py.
        """
        return self._listed_under("visible_tests", [self.public])

    @cached_property
    def shown_files(self) -> dict[str, Path]:
        """The students' copies of the shown hidden tests, and the files that they need, by name."""
        return self._listed_under("shown_files", [self.public])

    @property
    def visible_tests(self) -> list[str]:
        """The names of the test modules and doctest files that students get. No conftest.py."""
        return [
            name
            for name, path in self.visible_files.items()
            if is_doctest(path) or (path.suffix == ".py" and path.stem not in _NOT_TEST_MODULES)
        ]

    def require_suite(self) -> None:
        """Raise UsageError if the exercise is in a handout, or has no suite.

        An exercise may do without a suite if it has a reference, and also has visible tests, games
        against built-in players, or examples that are doctests or give input to a script.
        """
        if self.is_handed_out:
            raise UsageError(
                f"{self.root} is a handout, which has no hidden suite. "
                "Pass --course with the course that it was made from."
            )
        spec = self.spec
        has_other_checks = (
            spec.visible_tests
            or spec.is_notebook
            or spec.ladder
            or any(example.doctest or example.has_script_input for example in spec.examples)
        )
        if not (self.suite or (has_other_checks and self.reference.is_file())):
            raise UsageError(
                f"{self.private}: there is no hidden suite. Add a file test_*.py there, "
                "or pass --course with the folder that has it."
            )

    # The other files that `exercise.yaml` lists.

    @cached_property
    def extras(self) -> dict[str, Path]:
        """The files under the `extras` key of exercise.yaml, by name.

        They are handed out, but are not used in grading.
        """
        return self._listed_under("extras", [self.public])

    @cached_property
    def files(self) -> dict[str, Path]:
        """The files under the `files` key of exercise.yaml, by name.

        Every submission has them beside it when it runs. They may come from `exercises/ID/` or from
        `solutions/ID/`. Those from `solutions/ID/` are not handed out.
        """
        found = self._listed_under("files", [self.public, self.private])
        size = sum(path.stat().st_size for path in found.values())
        if len(found) > _MAX_DATA_FILES or size > _MAX_DATA_BYTES:
            raise UsageError(
                f'{self.public}: the "files" are over {_MAX_DATA_BYTES // 2**20} MB or '
                f"{_MAX_DATA_FILES} files. Use fewer or smaller ones."
            )
        return found

    @cached_property
    def data(self) -> dict[str, bytes]:
        """The contents of each file under the `files` key of exercise.yaml, by name."""
        try:
            return {name: path.read_bytes() for name, path in self.files.items()}
        except OSError as error:
            raise unreadable_error(error.filename, error) from None

    @property
    def common_files(self) -> dict[str, Path]:
        """The provided files whose modules may be imported by the judge as well as by the host.

        These are the files under the `files` key of exercise.yaml, if there is a suite and its
        isolation is separate. There are none for a handout, because no code from a handout may run
        outside a host.
        """
        return self.files if self.suite and self.spec.isolation == "separate" else {}

    def _listed_under(self, key: str, folders: list[Path]) -> dict[str, Path]:
        """Return the files under a key of exercise.yaml, each from the first folder that has it."""
        found = {}
        for name in getattr(self.spec, key):
            folder = next((each for each in folders if (each / name).exists()), None)
            if folder is None:
                if self.is_handed_out and key != "visible_tests":
                    continue  # A handout leaves the private files out.
                raise self._missing_file_error(key, name)
            for path in plain_files(folder, name):
                relative_path = path.relative_to(folder).as_posix()
                if relative_path not in self.spec.file:
                    self._check_not_secret(path)
                    found[relative_path] = path
        return found

    def _missing_file_error(self, key: str, name: str) -> UsageError:
        similar = nearest(name, os.listdir(self.public))
        if self.is_handed_out:
            fix = "Copy it again from the handout."
        elif similar:
            fix = f'Did you mean "{similar}"?'
        else:
            fix = "Add it, or take it off the list."
        return UsageError(f'{self.public / name}: this is one of the "{key}", and missing. {fix}')

    def _check_not_secret(self, path: Path) -> None:
        """Raise UsageError if a file that exercise.yaml lists must not be read by a submission.

        That is so for code and answers in `solutions/`, and for a link that leads out of a handout.
        """
        real = path.resolve()
        if self.is_handed_out and not real.is_relative_to(self.public.resolve()):
            raise UsageError(f"{path} is a link out of the handout. Copy the file again from it.")
        has_answers = real.name in (self.key_file.name, self.practice_data.name)
        is_secret = real.suffix == ".py" or has_answers
        if is_secret and real.is_relative_to((self.root / "solutions").resolve()):
            raise UsageError(
                f'{path}: a submission can read all the "files", so code and answers in '
                f"solutions/ cannot be among them. If it is no secret, move it to {self.public}."
            )

    def digests(self) -> dict[str, str]:
        """Return a digest of each of the author's files that grading depends on, by its name.

        They are taken from `solutions/ID/` and from the `files` key of exercise.yaml. Line endings
        do not affect a digest.
        """
        import hashlib

        def digest(data: bytes) -> str:
            return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()

        digests = {}
        unused = (self.practice_data, self.key_file, self.question_makers)
        for folder, subfolders, names in os.walk(self.private):
            subfolders[:] = [
                name for name in subfolders if name[0] != "." and name not in _FOLDERS_NOT_DIGESTED
            ]
            for path in (Path(folder, name) for name in names if name[0] != "."):
                if path not in unused and path.suffix != ".java" and path.is_file():
                    digests[path.relative_to(self.private).as_posix()] = digest(path.read_bytes())
        for name, data in self.data.items():
            digests[f"../{name}"] = digest(data)
        return dict(sorted(digests.items()))


def plain_files(top: Path, below: str = "") -> Iterator[Path]:
    """Yield the file `top / below`, or every file under it if it is a folder, in sorted order.

    Hidden files and folders, and `__pycache__`, are skipped.
    """
    depth = len(top.parts)
    for path in [top / below, *sorted((top / below).rglob("*"))]:
        is_skipped = any(part[0] == "." or part == "__pycache__" for part in path.parts[depth:])
        if not is_skipped and path.is_file():
            yield path


def is_doctest(path: Path) -> bool:
    """Return whether a file is a .txt or .rst file with doctest examples in it."""
    return path.suffix in (".txt", ".rst") and ">>> " in text_of(path)


def _tests_among(paths: Sequence[Path], with_doctests: bool) -> list[Path]:
    """Return the test files. `*_test.py` files count only if no `test_*.py` file has a test."""
    tests = [path for path in paths if path.match("test_*.py")]
    suffixed = [path for path in paths if path.match("*_test.py")]
    if suffixed and not any(map(_has_test, tests)):
        tests = suffixed
    if with_doctests:
        tests += [path for path in paths if path.match("test*") and is_doctest(path)]
    return tests


def _has_test(path: Path) -> bool:
    return any(
        isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("test")
        for node in ast.walk(tree_of(path))
    )
