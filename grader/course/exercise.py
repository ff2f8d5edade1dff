"""One exercise: its two folders, and what they say that a student must write."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.course.model import FORMAT, Spec
from grader.course.outline import Definition, outline, parse
from grader.decoding import decode
from grader.errors import UsageError

_UNUSED = ("__pycache__", "right")


@dataclass(frozen=True)
class Exercise:
    id: str
    root: Path
    """The course's folder."""
    spec: Spec

    @classmethod
    def load(cls, root: Path, id: str) -> "Exercise":
        from grader.course import yamlfile

        path = root / "exercises" / id / "exercise.yaml"
        if not path.exists():
            others = sorted(other.name for other in path.parent.glob("[eE]xercise*.y*ml*"))
            fix = f"Rename {others[0]} to that" if others else 'Create it, with a "title:" line'
            raise UsageError(f"{path}: this file is missing. {fix}.")
        return cls(id, root, yamlfile.read(path, Spec, FORMAT))

    @property
    def public(self) -> Path:
        return self.root / "exercises" / self.id

    @property
    def private(self) -> Path:
        return self.root / "solutions" / self.id

    @property
    def starter(self) -> Path:
        return self.public / self.spec.file

    @property
    def reference(self) -> Path:
        return self.private / self.spec.file

    @property
    def module(self) -> str:
        return self.spec.file.removesuffix(".py")

    @cached_property
    def suite(self) -> list[Path]:
        return sorted(self.private.glob("test_*.py"))

    @property
    def lesson(self) -> Path:
        return self.public / "lesson.md"

    @property
    def key(self) -> Path:
        return self.private / "answers.yaml"

    @property
    def practice(self) -> Path:
        return self.private / "practice.py"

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

        digests = {}
        for folder, folders, files in os.walk(self.private):
            folders[:] = [name for name in folders if name[0] != "." and name not in _UNUSED]
            for path in (Path(folder, name) for name in files if name[0] != "."):
                if path not in (self.practice_data, self.key) and path.is_file():
                    digest = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
                    digests[path.relative_to(self.private).as_posix()] = digest
        return dict(sorted(digests.items()))

    @cached_property
    def starter_text(self) -> str:
        return _text(self.starter)

    @cached_property
    def wanted(self) -> dict[str, Definition]:
        """The functions and classes that a student must write, as the reference has them.

        In a clone the student edits the starter in place, so it is only a second source.
        """
        starter, reference = _outline(self.starter_text), _outline(_text(self.reference))
        mentioned = {example.call.function for example in self.spec.examples if example.call}
        for path in self.suite:
            # After a dot, a name is the student's only if the suite imports the whole module.
            is_whole = re.search(rf"(?m)^\s*import .*\b{self.module}\b", text := _text(path))
            mentioned.update(re.findall(r"\w+" if is_whole else r"(?<![.\w])\w+", text))
        defined = reference or starter
        used = {name: each for name, each in defined.items() if name in mentioned} or defined
        # What the starter has already written is a helper that it gives, not the task.
        blank = {name for name, each in starter.items() if each.stub}
        given = {name for name in starter.keys() - blank if self._is_given(name)}
        return {name: each for name, each in used.items() if name not in given} or used

    def _is_given(self, name: str) -> bool:
        """Whether starter and reference define `name` alike, with no example that tests it."""
        if any(example.call and example.call.function == name for example in self.spec.examples):
            return False
        block = re.compile(rf"^(?:def|class) {name}\b.*\n(?:[ \t].*\n|\n)*", re.MULTILINE)
        found = [block.search(text + "\n") for text in (self.starter_text, _text(self.reference))]
        return all(found) and len({match[0].strip() for match in found if match}) == 1


def _text(path: Path) -> str:
    try:
        return decode(path.read_bytes()).text
    except OSError:
        return ""


def _outline(text: str) -> dict[str, Definition]:
    try:
        return outline(parse(text))
    except SyntaxError:
        return {}
