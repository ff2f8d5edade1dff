"""Makes a notebook exercise from a master of nbgrader's or Otter's, for `grade new --notebook`."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from grader.authoring.creating.exercise_files import (
    YAML,
    quoted_title,
    temporary_exercise,
    without_temporary_folder,
)
from grader.authoring.creating.final_check import NotVerified, require_verified
from grader.authoring.creating.notebook_files import NotebookFiles, files_beside
from grader.authoring.creating.requirements import ALWAYS_AVAILABLE, is_installed
from grader.authoring.creating.watched_files import needed_by_notebook, opened_by_reference
from grader.authoring.own_programs import ProgramGrader
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.model import Limits
from grader.course.notebooks.master import read_master, self_contained, starter_of
from grader.course.notebooks.plan import Master
from grader.course.syntax import Syntax, text_of, tree_of
from grader.decoding import decode
from grader.errors import UsageError, count_with_noun, first_few
from grader.installing import install_command
from grader.points import rounded
from grader.results import Result

_CELL_SECONDS = 10
_WAIT_SECONDS = 30
_MAX_TOTAL_SECONDS = 600
_LONG_LIMITS_FACTOR = 15
"""How many times the usual time limits the master gets in its first run."""
_TIME_MARGIN = 5
"""How many times slower than the master a student's notebook may be."""


def exercise_from_master(
    id: str,
    path: Path,
    extras: Sequence[Path],
    agree_to_share: Callable[[str], None],
    on_step: Callable[[str], None],
) -> tuple[dict[str, bytes], list[str]]:
    """Return the files of an exercise that `grade verify` passes, and notes for the teacher.

    Raise UsageError if there is none. `agree_to_share` gets the reason why the tests need
    `isolation: shared`, and raises if the teacher refuses. `on_step` hears of each step.
    """
    data = self_contained(path)
    master = read_master(path, data)
    if master.plan.tests:
        agree_to_share("A notebook's tests run among its cells, and use their variables.")
    name = re.sub(r'[\\:*?"<>|]', "_", path.name.removesuffix(".ipynb")).lstrip(".") + ".ipynb"
    beside = files_beside(path, master, extras)
    packages, missing = _packages(path, master, beside)
    own_files = {f"exercises/{name}": starter_of(path, data), f"solutions/{name}": data}
    limits = _usual_limits(master)
    long_limits = limits.scaled(_LONG_LIMITS_FACTOR)

    def files_with(beside: NotebookFiles, limits: Limits) -> dict[str, bytes]:
        settings = _yaml(id, name, master, packages, beside) + _limits_yaml(limits)
        return {
            **own_files,
            **{f"exercises/{each}": data for each, data in (beside.given | beside.extras).items()},
            **{f"solutions/{each}": data for each, data in beside.private.items()},
            YAML: settings.encode(),
        }

    on_step("Running the notebook")
    while True:
        with_all = beside.decided(beside.undecided)
        with temporary_exercise(id, files_with(with_all, long_limits)) as exercise:
            opened = opened_by_reference(exercise) if with_all.given and master.plan.tests else {}
        # A file that the master writes is one of its answers, left over from an earlier run.
        beside = beside.without([each for each, is_written in opened.items() if is_written])
        files = files_with(beside.decided(beside.undecided), long_limits)
        with temporary_exercise(id, files) as exercise, ProgramGrader(exercise) as grader:
            result, of_starter = grader.grade_files([exercise.reference, exercise.starter])
            warnings = [without_temporary_folder(e, exercise.root, id) for e in result.warnings]
        if not result.unlisted_packages:
            break
        # A package can import another only when it is used, as pandas does to draw a plot.
        packages = sorted([*packages, *result.unlisted_packages])
    if beside.undecided:
        on_step("Finding the files that students need")
        with temporary_exercise(id, files_with(beside, long_limits)) as exercise:
            beside = beside.decided(needed_by_notebook(exercise, beside.undecided, beside.secret))
    limits = limits.scaled(max(math.ceil(result.strain * _LONG_LIMITS_FACTOR * _TIME_MARGIN), 1))
    files = files_with(beside, limits)
    try:
        require_verified(id, files, on_step)
    except NotVerified as error:
        raise UsageError("\n".join([str(error), *_advice(path, master, missing)])) from None
    notes = [*_summary(master, result, of_starter, limits), *_on_files(beside, packages, missing)]
    return files, [*notes, *master.notes, *warnings]


def _advice(path: Path, master: Master, missing: list[str]) -> Iterator[str]:
    """Yield the likely reasons why a master fails its own tests, each with its fix."""
    if missing:
        commands = "".join(f"\n  {install_command(each)}" for each in missing)
        yield f"It imports packages that are not installed:{commands}"
    snippets = [each for test in master.plan.tests for each in test.snippets]
    doctests = [each for each in snippets if each.style == "doctest"]
    if doctests and not any(each.expected for each in doctests):
        yield "Its tests have no saved outputs. Run the whole master in Jupyter, and save it."
    code = "\n".join([text_of(path), *(each.code for each in snippets)])
    if above := re.search(r"""["'](\.\.[/\\][^"'\n]*)""", code):
        yield (
            f"It uses {above[1]}, but a notebook is graded with only the files in its own folder "
            "and below. Copy that there, and change the path in the master."
        )


def _usual_limits(master: Master) -> Limits:
    """Return limits under which a loop in every test still leaves time for the last one."""
    total = _CELL_SECONDS * (len(master.plan.tests) + 6)
    return Limits(_CELL_SECONDS, _WAIT_SECONDS, min(total, _MAX_TOTAL_SECONDS), memory_mb=1024)


def _limits_yaml(limits: Limits) -> str:
    names = "cpu_seconds", "wait_seconds", "total_seconds", "memory_mb"
    lines = (f"  {name}: {getattr(limits, name):g}\n" for name in names)
    return f"limits:  # The first two are for each cell.\n{''.join(lines)}"


def _packages(path: Path, master: Master, beside: NotebookFiles) -> tuple[list[str], list[str]]:
    """Return the packages that a master imports: the installed ones, and the others."""
    own = beside.given | beside.private
    texts = [each.code for test in master.plan.tests for each in test.snippets]
    texts += (decode(data).text for name, data in own.items() if name.endswith(".py"))
    names = Syntax.of([tree_of(path), *map(parse_or_empty, texts)]).tops
    names -= {re.split(r"[/.]", name)[0] for name in own}
    names -= {*sys.stdlib_module_names, *ALWAYS_AVAILABLE, "", "__main__", "otter"}
    installed = sorted(filter(is_installed, names))
    return installed, sorted(names.difference(installed) - {"IPython"})


def _yaml(id: str, name: str, master: Master, packages: list[str], beside: NotebookFiles) -> str:
    lines = ["format: 1", f"title: {quoted_title(id)}", f"file: {_quoted(name)}"]
    lines += [
        "task: The questions are in the notebook.",
        "isolation: shared",
        f"points: {_number(master.total)}",
    ]
    if master.by_hand:
        lines.append("by_hand:")
    for criterion, own in master.by_hand.items():
        lines.append(f"  - {{name: {_quoted(criterion)}, points: {_number(own)}}}")
    lists: Mapping[str, Sequence[str]] = {
        "packages": packages,
        "files": list(beside.given),
        "extras": list(beside.extras),
    }
    lines += [f"{key}: [{', '.join(map(_quoted, own))}]" for key, own in lists.items() if own]
    return "".join(f"{line}\n" for line in lines)


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"\w[\w./-]*", text) else json.dumps(text, ensure_ascii=False)


def _number(value: Fraction) -> str:
    """Return a number for YAML without rounding: as a decimal if it is one, or else a fraction."""
    return f"{float(value):.10g}" if Fraction(f"{float(value):.10g}") == value else str(value)


def _summary(master: Master, result: Result, of_starter: Result, limits: Limits) -> Iterator[str]:
    if result.checks:
        hidden = sum(check.hidden for check in result.checks)
        yield (
            f"Your notebook passes {count_with_noun(len(result.checks), 'check')}, of which "
            f"{hidden} are hidden, for {rounded(result.max_score)} points. Each cell "
            f"may take {limits.cpu_seconds:g} s of CPU time: see `limits` in exercise.yaml."
        )
    if master.by_hand:
        total = _number(sum(master.by_hand.values(), Fraction(0)))
        yield f"Marked by hand, for {total} more: {', '.join(master.by_hand)}."
    if of_starter.score:
        passed = first_few([f'"{each.name}"' for each in of_starter.checks if each.score])
        yield f"The starter already passes {passed}, so every student gets those points."


def _on_files(beside: NotebookFiles, packages: list[str], missing: list[str]) -> Iterator[str]:
    if packages:
        yield (
            f"It needs {', '.join(packages)} wherever it is graded. If students may import other "
            "packages, add them to `packages` in exercise.yaml."
        )
    if missing:
        yield f"It imports {first_few(missing)}, which is not installed, and no test needs that."
    if public := [*beside.given, *beside.extras]:
        yield f"Students get {first_few(public)} too."
    if beside.private:
        yield (
            f"Students do not get {first_few(list(beside.private))}, which only the grading has. "
            "If they need one, name it with --extra."
        )
