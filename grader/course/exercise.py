"""One exercise: its two folders, and what they say that a student must write."""

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.course import handout, inference
from grader.course.finding_tests import is_doctest, tests_among
from grader.course.languages import JAVA, PYTHON
from grader.course.languages.base import Definition, Language
from grader.course.languages.java import outline as java
from grader.course.languages.python.outline import outline
from grader.course.model import FORMAT, Spec
from grader.course.needs import Needs
from grader.course.syntax import Syntax, doctest_tree, text_of, tree_of
from grader.course.terms import Terms
from grader.errors import UsageError, nearest, unreadable

_NO_SUITE = ("right", "wrong")
_NO_TESTS = ("conftest", "__init__")
_UNUSED = ("__pycache__", "right")
_MOST_DATA = 8 * 2**20
_MOST_FILES = 500


@dataclass(frozen=True)
class Exercise:
    id: str
    root: Path
    """The course's folder."""
    spec: Spec
    language: Language = PYTHON
    """Its starter, reference and signatures are those of this language."""
    is_visible_part: bool = False
    """Whether its suite is the visible tests. See `visible_part`."""

    @classmethod
    def load(cls, root: Path, id: str) -> "Exercise":
        from grader.course import yamlfile

        path = root / "exercises" / id / "exercise.yaml"
        if not path.exists():
            others = sorted(other.name for other in path.parent.glob("[eE]xercise*.y*ml*"))
            fix = f"Rename {others[0]} to that" if others else 'Create it, with a "title:" line'
            raise UsageError(f"{path}: this file is missing. {fix}.")
        return cls(id, root, yamlfile.read(path, Spec, FORMAT))

    @cached_property
    def public(self) -> Path:
        return self.root / "exercises" / self.id

    @cached_property
    def private(self) -> Path:
        return self.root / "solutions" / self.id

    @cached_property
    def forms(self) -> dict[Language, "Exercise"]:
        """This exercise in each language that it takes."""
        languages = (PYTHON, JAVA) if self.spec.java else (PYTHON,)
        return {e: self if e == self.language else replace(self, language=e) for e in languages}

    def with_spec(self, **changes: Any) -> "Exercise":
        return replace(self, spec=replace(self.spec, **changes))

    def written_in(self, language: Language) -> "Exercise":
        return self.forms.get(language) or replace(self, language=language)

    def only(self, part: str) -> "Exercise":
        """The exercise as far as it is about one of its files."""
        if self.parts == (part,):
            return self
        return self._by_part[part]

    @cached_property
    def _by_part(self) -> "dict[str, Exercise]":
        return {part: self.with_spec(file=(part,)) for part in self.parts}

    @property
    def parts(self) -> tuple[str, ...]:
        """The files that a student edits."""
        return tuple(map(self.language.file_name, self.spec.file))

    @property
    def file(self) -> str:
        """The first of them. It is the one that is run as a script."""
        return self.parts[0]

    @property
    def is_one_file(self) -> bool:
        return len(self.spec.file) == 1 and "/" not in self.spec.file[0]

    @property
    def starter(self) -> Path:
        return self.public / self.file

    @property
    def reference(self) -> Path:
        return self.private / self.file

    @property
    def modules(self) -> list[str]:
        return [name.removesuffix(".py").replace("/", ".") for name in self.spec.file]

    def top_of(self, file: Path) -> Path:
        """The student's folder, given their copy of the first file."""
        return file.parents[self.file.count("/")]

    def key_of(self, module: str, name: str) -> str:
        """What judge and host call a global. Among several files, that says whose it is."""
        return f"{module}.{name}" if len(self.spec.file) > 1 else name

    @property
    def suite_folder(self) -> Path:
        return self.public if self.is_visible_part else self.private

    @cached_property
    def suite(self) -> list[Path]:
        if self.is_visible_part:
            return [self.public / name for name in self.visible_tests if name.endswith(".py")]
        return tests_among(self._suite_paths, self.private, self.spec.isolation == "shared")

    def visible_part(self) -> "Exercise":
        """An exercise whose only checks are the visible tests, for the judge to run as a suite."""
        alone = self.with_spec(examples=(), rules=(), ladder=())
        return replace(alone, is_visible_part=True)

    @cached_property
    def _suite_paths(self) -> list[Path]:
        if self.is_visible_part:
            return list(self.visible_files.values())
        others = (
            self.practice_file,
            self.question_makers,
            *(self.private / name for name in self.spec.file),
        )
        return [
            path
            for path in plain_files(self.private)
            if path not in others and path.relative_to(self.private).parts[0] not in _NO_SUITE
        ]

    @property
    def suite_code(self) -> list[Path]:
        return [path for path in self._suite_paths if path.suffix == ".py"]

    @cached_property
    def visible_files(self) -> dict[str, Path]:
        """The visible tests, and what is listed with them, such as their conftest.py."""
        return self._listed("visible_tests", [self.public])

    @property
    def visible_tests(self) -> list[str]:
        return [
            name
            for name, path in self.visible_files.items()
            if is_doctest(path) or (path.suffix == ".py" and path.stem not in _NO_TESTS)
        ]

    @cached_property
    def extras(self) -> dict[str, Path]:
        return self._listed("extras", [self.public])

    def require_suite(self) -> None:
        if self.is_handed_out:
            raise UsageError(
                f"{self.root} is a handout, which has no hidden suite. "
                "Pass --course with the course that it was made from."
            )
        spec = self.spec
        is_open = (
            spec.visible_tests
            or spec.ladder
            or any(e.doctest or e.feeds_script for e in spec.examples)
        )
        if not (self.suite or (is_open and self.reference.is_file())):
            raise UsageError(
                f"{self.private}: there is no hidden suite. Add a file test_*.py there, "
                "or pass --course with the folder that has it."
            )

    @cached_property
    def terms(self) -> Terms:
        return inference.terms_of(self)

    @cached_property
    def visible_trees(self) -> list[ast.Module]:
        return [tree_of(path) for path in self.visible_files.values() if path.suffix == ".py"]

    @cached_property
    def visible_doctests(self) -> list[ast.Module]:
        """Those among the visible tests, and those among the examples."""
        texts = [text_of(path) for path in self.visible_files.values() if is_doctest(path)]
        return [doctest_tree(text) for text in (*texts, *(e.doctest for e in self.spec.examples))]

    @cached_property
    def visible_syntax(self) -> Syntax:
        return Syntax.of([*self.visible_trees, *self.visible_doctests])

    @cached_property
    def needs(self) -> Needs:
        return inference.needs_of(self)

    @cached_property
    def is_script(self) -> bool:
        """Whether the reference reads its input or arguments as soon as it is imported."""
        return self.handout.is_script if self.is_handed_out else self.terms.is_script

    @cached_property
    def is_imported(self) -> bool:
        """Whether the submission is imported. A pure script is not: it could wait for input."""
        is_called = self.wanted or any(e.call or e.doctest for e in self.spec.examples)
        is_apart = self.spec.isolation == "separate" and self.suite
        return bool(is_called or is_apart or not self.is_script)

    def defined_in(self, part: str) -> set[str]:
        """The functions and classes in the starter or the reference of one file."""
        return {
            name for top in (self.public, self.private) for name in outline(tree_of(top / part))
        }

    @cached_property
    def is_handed_out(self) -> bool:
        if self.is_visible_part:
            return False
        return not self.suite and (self.public / handout.NAME).is_file()

    @cached_property
    def handout(self) -> handout.Handout:
        return handout.Handout.read(self.public / handout.NAME)

    @cached_property
    def files(self) -> dict[str, Path]:
        """What every submission has beside it. Data that is in `solutions/` is not handed out."""
        found = self._listed("files", [self.public, self.private])
        if len(found) > _MOST_FILES or sum(p.stat().st_size for p in found.values()) > _MOST_DATA:
            raise UsageError(
                f'{self.public}: the "files" are over {_MOST_DATA // 2**20} MB or {_MOST_FILES} '
                "files. Use fewer or smaller ones."
            )
        return found

    def _listed(self, key: str, tops: list[Path]) -> dict[str, Path]:
        """The files that a key of exercise.yaml names, each from the first folder that has it."""
        found = {}
        for name in getattr(self.spec, key):
            top = next((top for top in tops if (top / name).exists()), None)
            if top is None and (key == "visible_tests" or not self.is_handed_out):
                near = nearest(name, os.listdir(self.public))
                fix = f'Did you mean "{near}"?' if near else "Add it, or take it off the list."
                if self.is_handed_out:
                    fix = "Copy it again from the handout."
                raise UsageError(
                    f'{self.public / name}: this is one of the "{key}", and missing. {fix}'
                )
            for path in plain_files(top, name) if top else ():
                if (below := path.relative_to(top or "").as_posix()) not in self.spec.file:
                    found[below] = self._checked(path)
        return found

    @property
    def common_files(self) -> dict[str, Path]:
        """The `files` whose modules the judge imports too. Nothing of a handout runs there."""
        return self.files if self.suite and self.spec.isolation == "separate" else {}

    def _checked(self, path: Path) -> Path:
        real = path.resolve()
        if self.is_handed_out and not real.is_relative_to(self.public.resolve()):
            raise UsageError(f"{path} is a link out of the handout. Copy the file again from it.")
        is_secret = real.suffix == ".py" or real.name in (
            self.key_file.name,
            self.practice_data.name,
        )
        if is_secret and real.is_relative_to((self.root / "solutions").resolve()):
            raise UsageError(
                f'{path}: a submission can read all the "files", so code and answers in '
                f"solutions/ cannot be among them. If it is no secret, move it to {self.public}."
            )
        return path

    @cached_property
    def data(self) -> dict[str, bytes]:
        try:
            return {name: path.read_bytes() for name, path in self.files.items()}
        except OSError as error:
            raise unreadable(error.filename, error) from None

    @property
    def yaml_file(self) -> Path:
        return self.public / "exercise.yaml"

    @property
    def lesson(self) -> Path:
        return self.public / "lesson.md"

    @property
    def key_file(self) -> Path:
        return self.private / "answers.yaml"

    @property
    def practice_file(self) -> Path:
        return self.private / "practice.py"

    @property
    def question_makers(self) -> Path:
        return self.private / "question_makers.py"

    @property
    def practice_data(self) -> Path:
        return self.private / "practice.json"

    @cached_property
    def wrong(self) -> dict[str, list[Path]]:
        """The programs of each mistake, by its id: `ID.py`, then `ID.2.py` and so on."""
        found: dict[str, list[Path]] = {}
        for path in sorted(self.private.glob("wrong/[!._]*.py"), key=lambda path: path.stem):
            found.setdefault(path.name.partition(".")[0], []).append(path)
        return found

    def digests(self) -> dict[str, str]:
        """A digest of each private file that grading depends on, whatever its line endings."""
        import hashlib

        digests, unused = {}, (self.practice_data, self.key_file, self.question_makers)
        for folder, folders, files in os.walk(self.private):
            folders[:] = [name for name in folders if name[0] != "." and name not in _UNUSED]
            for path in (Path(folder, name) for name in files if name[0] != "."):
                is_used = path not in unused and path.suffix != ".java"
                if is_used and path.is_file():
                    digest = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
                    digests[path.relative_to(self.private).as_posix()] = digest
        for name, data in self.data.items():
            digests[f"../{name}"] = hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
        return dict(sorted(digests.items()))

    @cached_property
    def starter_text(self) -> str:
        return text_of(self.starter)

    def is_starter(self, text: str) -> bool:
        return text.split() == self.starter_text.split()

    @cached_property
    def wanted(self) -> dict[str, Definition]:
        """The functions and classes that a student must write, as the reference has them.

        In a clone the student edits the starter in place, so it is only a second source.
        """
        if self.language == JAVA:
            return java.declared(self.spec.java)
        if self.is_handed_out:
            own, homes = self.handout.wanted, self.handout.homes
            return {n: each for n, each in own.items() if homes.get(n, self.file) in self.parts}
        return inference.wanted_by(self)


def plain_files(top: Path, below: str = "") -> Iterator[Path]:
    """The file `below`, or those in that folder, without hidden ones and Python's caches."""
    for path in [top / below, *sorted((top / below).rglob("*"))]:
        parts = path.relative_to(top).parts
        if path.is_file() and not any(part[0] == "." or part == "__pycache__" for part in parts):
            yield path
