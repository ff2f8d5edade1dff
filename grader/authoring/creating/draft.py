"""What was taken in from a teacher's folder, and the exercise's files that it makes."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grader.authoring.new import YAML, title_of
from grader.course.privacy import Audience
from grader.results import Isolation

_DOCTESTS = re.compile(r"(.*/)?test[^/]*\.(txt|rst)")


@dataclass(frozen=True)
class Adoption:
    parts: dict[str, bytes]
    """The reference."""
    starters: list[dict[str, bytes]]
    """Each keeps less of the solution than the one before."""
    packages: list[str]
    for_tests: list[str]
    """The further packages and plugins that the hidden tests need."""
    suite: dict[str, bytes]
    """The hidden tests, and the files that they lead to."""
    visible: dict[str, bytes]
    extras: dict[str, bytes]
    candidates: dict[str, bytes]
    """The files that the solution may turn out to need."""
    spelled_out: set[str]
    """Those of them that the solution names one by one, and not only by their folder."""
    outputs: set[str]
    """Those that it plainly writes."""
    doctests: list[str]
    points: float
    tops: list[Path]
    """The teacher's folders."""
    uses_files: bool

    def with_found(self, hidden: dict[str, bytes], visible: dict[str, bytes]) -> "Adoption":
        """With files that the tests turn out to use. They may pass them on to the solution."""
        data = {n: each for n, each in hidden.items() if self.uses_files and n[-3:] != ".py"}
        suite, candidates = self.suite | hidden, data | self.candidates
        return replace(self, suite=suite, visible=self.visible | visible, candidates=candidates)

    def without(self, names: set[str]) -> "Adoption":
        candidates, suite = (
            {name: data for name, data in files.items() if name not in names}
            for files in (self.candidates, self.suite)
        )
        return replace(self, candidates=candidates, suite=suite)

    @property
    def needs_shared(self) -> str:
        """Why the files cannot even be laid out for `separate`."""
        if name := next((n for n in self.parts if not n[:-3].isidentifier()), ""):
            return f"The tests know the solution as {name}, and only a plain module can be apart."
        if name := next((n for n in self.parts if n.startswith("test_")), ""):
            return f"Students write {name}, which is a file of tests itself."
        texts = (n for n, data in self.suite.items() if _DOCTESTS.fullmatch(n) and b">>> " in data)
        return next((f"{name} is a file of doctests." for name in texts), "")

    def files(
        self,
        id: str,
        isolation: Isolation,
        audiences: Mapping[str, Audience],
        starter: Mapping[str, bytes],
    ) -> dict[str, bytes]:
        """The exercise, given who may have each of the candidates."""
        listed = [name for name in self.candidates if audiences[name] != "judge"]
        given = {n: data for n, data in self.candidates.items() if audiences[n] == "students"}
        public = {**self.extras, **self.visible, **given, **starter}
        unused = {n: data for n, data in self.candidates.items() if not n.endswith(".py")}
        private = {n: data for n, data in (unused | self.suite).items() if n not in given}
        keys: dict[str, list[str]] = {
            "file": list(self.parts) * (list(self.parts) != ["solution.py"]),
            "isolation": [isolation] * (isolation == "shared"),
            "packages": self.packages + self.for_tests * (isolation == "shared"),
            "files": listed,
            "visible_tests": [name for name in self.visible if name not in listed],
            "extras": [name for name in self.extras if name not in (*listed, *self.visible)],
        }
        return {
            YAML: "".join(f"{line}\n" for line in self._yaml(id, keys)).encode(),
            **{f"exercises/{name}": data for name, data in public.items()},
            **{f"solutions/{name}": data for name, data in (private | self.parts).items()},
        }

    def _yaml(self, id: str, keys: Mapping[str, list[str]]) -> Iterator[str]:
        yield from ("format: 1", f"title: {title_of(id)}", f"points: {self.points:g}")
        for key, names in keys.items():
            text = ", ".join(n if re.fullmatch(r"\w[\w./-]*", n) else json.dumps(n) for n in names)
            is_single = len(names) == 1 and key in ("file", "isolation")
            yield from [f"{key}: {text if is_single else f'[{text}]'}"] * bool(names)
        yield from ["examples:"] * bool(self.doctests)
        for text in self.doctests:
            yield from ("  - doctest: |", textwrap.indent(text, " " * 6).rstrip())
        yield from ("", "# Say what students must write:", "# task: |", "#   Write ...")
        if not self.doctests:
            yield from (
                "# Give visible checks:",
                "# examples:",
                "#   - call: f(1)",
                "#     returns: 2",
            )
