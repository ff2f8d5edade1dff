"""The recipe for Berkeley's okpy. Each question becomes a test, with a case for each suite.

So a question's points are shared equally among its scored suites, as under `ok --score`.
"""

import ast
import glob
import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from itertools import product
from pathlib import Path
from typing import NamedTuple

from grader.authoring.creating.recipes.adapters.ok_cases import statements_of
from grader.authoring.creating.recipes.converted import (
    ConvertedSuite,
    WrittenTest,
    adapter_files,
    line_of,
    only_one,
    place_by_name,
    unsupported,
    write_test_file,
)
from grader.authoring.creating.recipes.ok_questions import (
    OkQuestion,
    OkSuite,
    docstring_questions,
    read_question,
)
from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import text_of
from grader.errors import UsageError, first_few

TOOL = "okpy"
_QUESTION_FILE = re.compile(r"""(?ms)^test\s*=\s*\{.*["']suites["']""")
_SECONDS_PER_SUITE = 20
"""okpy allows 10 s for each statement. Here the limit is for a whole suite."""
_HEADER = '''
"""Each test is one of okpy's questions. Its points are shared equally among its suites."""

import pytest
from ok_cases import run_suite
'''


def recognises(path: Path) -> bool:
    """Return whether the path is an .ok file, a question's file, or a folder that has either."""
    return bool(_config_files(path) or _question_files(path))


def _config_files(path: Path) -> list[Path]:
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return [each for each in paths if each.suffix == ".ok" and text_of(each).lstrip()[:1] == "{"]


def _question_files(path: Path) -> list[Path]:
    paths = sorted(path.glob("*.py")) if path.is_dir() else [path]
    return [each for each in paths if _QUESTION_FILE.search(text_of(each))]


def convert(paths: Sequence[Path], solutions: Sequence[TeacherFile]) -> ConvertedSuite:
    """Return a suite with a test for each question that okpy would score.

    Without an .ok file, or if that lists a notebook, the cases have the globals of the student's
    file, as in a notebook.
    """
    reference = {file.path.name: file for file in solutions}
    if any(map(_config_files, paths)):
        config_path = only_one(_config_files(only_one(paths, "tests for okpy")), ".ok files")
        config = _read_config(config_path)
        folder = config_path.absolute().parent
        sources = [name for name in config.sources if name.endswith(".py")]
        if sources:
            reference = place_by_name(solutions, sources, config_path)
        questions = _chosen_questions(config, reference)
    else:
        files = [file for path in paths for file in _question_files(path)]
        folder = files[0].absolute().parent.parent
        questions, sources = [read_question(file) for file in files], []
    inside = "" if sources else _module_of(next(iter(reference)))

    scored = [question for question in questions if question.suites]
    points = sum(question.points for question in scored)
    if not points:
        raise UsageError(f"{paths[0]} has no question that runs code and is worth points. Add one.")
    notes = []
    if left_out := [question.name for question in questions if not question.suites]:
        notes.append(f"No code is scored in {first_few(left_out)}, so that was left out.")
    name, first = next(iter(reference.items()))
    root = first.absolute_path.parent
    if first.absolute_path.as_posix().endswith(f"/{name}"):
        root = first.absolute_path.parents[name.count("/")]
    tests = [_test_of(question, inside) for question in scored]
    return ConvertedSuite(
        TOOL,
        reference,
        [root, folder],
        write_test_file(root / "test_ok.py", _HEADER, tests, _code_of(scored)),
        adapter_files("ok_cases"),
        points,
        _SECONDS_PER_SUITE,
        has_doctests=True,
        notes=notes,
    )


class _Config(NamedTuple):
    """What an .ok file says."""

    path: Path
    sources: list[str]
    """The files that students write."""
    tests: dict[str, str]
    """The kind of tests in the files that match each pattern."""
    default_tests: list[str]


def _read_config(path: Path) -> _Config:
    try:
        data = json.loads(text_of(path))
    except json.JSONDecodeError as error:
        message = f"{path}:{error.lineno}: this is not valid JSON ({error.msg}). Correct it."
        raise UsageError(message) from None
    match {"src": [], "default_tests": []} | data:
        case {"src": list(sources), "tests": dict(tests), "default_tests": list(chosen)}:
            if all(isinstance(each, str) for each in (*sources, *tests.values(), *chosen)):
                return _Config(path, sources, tests, chosen)
    raise UsageError(
        f'{path}: "src" and "default_tests" must be lists of names, and "tests" must give a kind '
        'for each pattern, as in {"tests/*.py": "ok_test"}. Correct it.'
    )


def _chosen_questions(config: _Config, reference: Mapping[str, TeacherFile]) -> list[OkQuestion]:
    """Return the config's `default_tests`, or all its questions if it lists none."""
    found: dict[str, OkQuestion | Path] = {}
    for key, kinds in config.tests.items():
        pattern, _, function = key.partition(":")
        names = _matching_files(pattern, config.path.parent, reference)
        for kind, name in product(kinds.split(","), names):
            path = config.path.parent / name
            if kind == "doctest":
                file = reference.get(name) or TeacherFile.read(path)
                for question in docstring_questions(file, _module_of(name)):
                    if function:
                        is_chosen = question.name == function
                    else:
                        is_chosen = bool(config.default_tests or any(question.suites[0].cases))
                    if is_chosen:
                        found[question.name] = question
            elif kind != "ok_test":
                line = line_of(text_of(config.path), f'"{key}"')
                fix = 'Only "doctest" and "ok_test" are.'
                raise unsupported(config.path, line, f'the kind of test "{kind}"', fix)
            elif path.name != "__init__.py":
                found[path.stem] = path  # It is read only if it is chosen.
    for name in config.default_tests:
        if name not in found:
            line = line_of(text_of(config.path), f'"{name}"')
            raise UsageError(
                f'{config.path}:{line}: there is no question "{name}", in the solution or in a '
                'test file. Add it, or take it out of "default_tests".'
            )
    chosen = (found[name] for name in dict.fromkeys(config.default_tests or found))
    return [read_question(each) if isinstance(each, Path) else each for each in chosen]


def _matching_files(pattern: str, folder: Path, reference: Mapping[str, TeacherFile]) -> list[str]:
    """Return the paths that match a pattern, among the solutions and the files in the folder."""
    on_disk = (Path(name).as_posix() for name in glob.glob(pattern, root_dir=folder))
    return sorted({*on_disk, *(name for name in reference if fnmatch(name, pattern))})


def _module_of(name: str) -> str:
    return name.removesuffix(".py").replace("/", ".")


def _test_of(question: OkQuestion, inside: str) -> WrittenTest:
    suites = "".join(f"    {_source_of(suite)},\n" for suite in question.suites)
    return WrittenTest(
        question.name,
        question.title,
        [
            f"pytest.mark.weight({question.points})",
            f'pytest.mark.parametrize("suite", [\n{suites}])',
        ],
        f'run_suite(**suite, inside="{inside}")' if inside else "run_suite(**suite)",
        "suite",
    )


def _source_of(suite: OkSuite) -> str:
    """Return Python source for a dict with the arguments of `run_suite`."""
    cases = ", ".join(map(_literal, suite.cases))
    others = {"setup": suite.setup, "teardown": suite.teardown}
    items = [f'"{key}": {_literal(text)}' for key, text in others.items() if text.strip()]
    return "{" + ", ".join([*items, f'"cases": [{cases}]']) + "}"


def _literal(transcript: str) -> str:
    """Return a string literal for a transcript, with its lines as they are if that is possible."""
    text = textwrap.dedent(transcript).strip("\n")
    if '"""' in text or not text.replace("\n", "").isprintable():
        return repr(text)
    return f'r"""\n{textwrap.indent(text, " " * 8)}\n    """'


def _code_of(questions: Sequence[OkQuestion]) -> Iterator[ast.Module]:
    """Yield the parsed statements of all the questions, which show the names and files they use."""
    yield from (parse_or_empty(question.definition) for question in questions)
    for suite in (suite for question in questions for suite in question.suites):
        for transcript in (suite.setup, *suite.cases, suite.teardown):
            yield from (parse_or_empty(each.source) for each in statements_of(transcript))
