"""The draft of an exercise: a teacher's files sorted by role, before anything is written."""

import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grader.authoring.creating.exercise_files import YAML, quoted_title, yaml_list, yaml_name
from grader.authoring.creating.recipes.converted import ConvertedSuite
from grader.course.privacy import Audience
from grader.results import Isolation

_DOCTEST_FILE = re.compile(r"(.*/)?test[^/]*\.(txt|rst)")
_TASK_COMMENT = ("", "# Say what students must write:", "# task: |", "#   Write ...")
_EXAMPLES_COMMENT = (
    "# Give visible checks:",
    "# examples:",
    "#   - call: f(1)",
    "#     returns: 2",
)


@dataclass(frozen=True)
class ExerciseDraft:
    """What `grade new` has taken from a teacher's folder.

    Each dict holds the contents of files, by their paths from the folder that a student works in.
    """

    reference: dict[str, bytes]
    """The teacher's solution: the files that students must write."""
    starters: list[dict[str, bytes]]
    """The possible starters. Each one keeps less of the solution than the one before it."""
    packages: list[str]
    """The installed packages that the solution and the visible tests need."""
    suite_packages: list[str]
    """The other packages and pytest plugins, which only the hidden tests need."""
    suite: dict[str, bytes]
    """The hidden tests, with their helper modules and data files."""
    visible: dict[str, bytes]
    """The visible tests, with their helper modules and data files."""
    extras: dict[str, bytes]
    """The files from `--extra`, which are only handed out."""
    candidates: dict[str, bytes]
    """The files that the solution might open or import. A trial run shows which ones it does."""
    named_by_solution: set[str]
    """The candidates whose own file names appear in the solution's code."""
    outputs: set[str]
    """The names of the files that the solution's code only writes."""
    doctests: list[str]
    """The solution's doctests, which become examples if there are no hidden tests."""
    points: float
    roots: list[Path]
    """The teacher's folders that the paths of the files start from."""
    solution_uses_files: bool
    """Whether the solution, or a module that it imports, has code that opens files."""
    converted: ConvertedSuite | None = None
    """What a recipe made of the tests, if they were written for another tool."""

    def with_test_files(
        self, hidden: dict[str, bytes], visible: dict[str, bytes]
    ) -> "ExerciseDraft":
        """Return a copy with more files for the hidden tests and for the visible tests.

        If the solution opens files, the hidden tests' data files are also added to `candidates`,
        the files that the solution might open. That is because a test may pass it their names.
        """
        candidates = self.candidates
        if self.solution_uses_files:
            data_files = {name: data for name, data in hidden.items() if not name.endswith(".py")}
            candidates = data_files | candidates
        return replace(
            self, suite=self.suite | hidden, visible=self.visible | visible, candidates=candidates
        )

    def without(self, names: Collection[str]) -> "ExerciseDraft":
        """Return a new draft in which neither the suite nor the solution gets these files."""
        return replace(
            self, candidates=_without(self.candidates, names), suite=_without(self.suite, names)
        )

    def why_layout_needs_shared(self) -> str:
        """Return why the files' names or kinds require shared isolation, or "" if they do not.

        They do if, for example, the solution is inside a folder, or the suite has a file of
        doctests.
        """
        if self.converted:
            return f"Tests from {self.converted.tool} load the student's files themselves."
        for name in self.reference:
            if not name.removesuffix(".py").isidentifier():
                return (
                    f"The tests refer to the solution as {name}. Separate isolation works only for "
                    "a plain module: one that is in no folder and has a name that can be imported."
                )
        for name in self.reference:
            if name.startswith("test_"):
                return f"Students write {name}, which is itself a file of tests."
        for name, data in self.suite.items():
            if _DOCTEST_FILE.fullmatch(name) and b">>> " in data:
                return f"{name} is a file of doctests."
        return ""

    def exercise_files(
        self,
        id: str,
        isolation: Isolation,
        audiences: Mapping[str, Audience],
        starter: Mapping[str, bytes],
    ) -> dict[str, bytes]:
        """Return all the files of the exercise, including its exercise.yaml.

        For each file that the solution might open, `audiences` says who may have it: the students,
        only the hosts during grading, or only the judge.
        """
        for_hosts = [name for name in self.candidates if audiences[name] != "judge"]
        for_students = {
            name: data for name, data in self.candidates.items() if audiences[name] == "students"
        }
        data_files = {
            name: data for name, data in self.candidates.items() if not name.endswith(".py")
        }
        public = {**self.extras, **self.visible, **for_students, **starter}
        private = _without(data_files | self.suite, for_students) | self.reference
        return {
            YAML: self._yaml_text(id, isolation, for_hosts).encode(),
            **{f"exercises/{name}": data for name, data in public.items()},
            **{f"solutions/{name}": data for name, data in private.items()},
        }

    def _yaml_text(self, id: str, isolation: Isolation, files: list[str]) -> str:
        """Return the text of exercise.yaml.

        `files` are the names to list under its key `files`: those that a submission may open or
        import.
        """
        lines = ["format: 1", f"title: {quoted_title(id)}", f"points: {self.points:g}"]
        if self.converted:
            lines.append(f"tests_from: {self.converted.tool}")
        parts = list(self.reference)
        if len(parts) > 1:
            lines.append(f"file: {yaml_list(parts)}")
        elif parts != ["solution.py"]:
            lines.append(f"file: {yaml_name(parts[0])}")
        packages = self.packages
        if isolation == "shared":
            lines.append("isolation: shared")
            packages = packages + self.suite_packages
        lists = {
            "packages": packages,
            "files": files,
            "visible_tests": [name for name in self.visible if name not in files],
            "extras": [name for name in self.extras if name not in (*files, *self.visible)],
        }
        lines += [f"{key}: {yaml_list(names)}" for key, names in lists.items() if names]
        if self.doctests:
            lines.append("examples:")
        for text in self.doctests:
            lines += ["  - doctest: |", textwrap.indent(text, " " * 6).rstrip()]
        lines += _TASK_COMMENT
        if not self.doctests:
            lines += _EXAMPLES_COMMENT
        return "".join(f"{line}\n" for line in lines)


def _without(files: Mapping[str, bytes], names: Collection[str]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if name not in names}
