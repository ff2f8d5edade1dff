"""Where each of a teacher's files belongs, seen from the folder that a student works in."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.authoring.creating.teacher_files import OF_THE_GRADER, TeacherFile, is_installed
from grader.course.bundles import SETTINGS
from grader.course.languages.python.outline import bound_names
from grader.course.syntax import Syntax
from grader.course.task_names import used_as_code
from grader.course.terms import Terms
from grader.errors import UsageError

_OF_TESTS = ("tests", "test", "testing")
_DEEPEST = 5


def name_parts(
    answers: Sequence[TeacherFile], tests: Sequence[TeacherFile], starters: Sequence[TeacherFile]
) -> tuple[dict[str, TeacherFile], Path]:
    """Each solution by the name that the tests know it by. And the folder that those start from."""
    suite = Syntax.of(each.tree for each in tests)
    names = {answer: _by_its_path(answer, tests, suite) for answer in answers}
    tops = [a.whole_path.parents[n.count("/")] for a, n in names.items() if n]
    top = min(tops, key=lambda path: len(path.parts), default=answers[0].whole_path.parent)
    for answer in answers:
        is_plain = names[answer] == answer.path.name
        if not names[answer] or (is_plain and len(answers) == 1):
            taken = {name for other, name in names.items() if other is not answer}
            names[answer] = _by_its_code(answer, tests, taken) or names[answer]
    scripts = {text for text in suite.texts if re.fullmatch(r"[\w/-]+\.py", text)} - {
        *names.values()
    }
    if len(answers) == len(scripts) == 1 and not names[answers[0]]:
        names[answers[0]] = scripts.pop()
    if tests and not any(names.values()) and not (starters or Terms({}, _trees(tests)).runs_script):
        raise UsageError(
            f"{tests[0].path} imports nothing that {answers[0].path} defines. "
            "Add a line such as `from solution import ...` to the tests."
        )
    parts: dict[str, TeacherFile] = {}
    for answer, name in names.items():
        path = answer.whole_path
        own = path.relative_to(top).as_posix() if path.is_relative_to(top) else path.name
        own = starters[0].path.name if len(starters) == len(answers) == 1 else own
        if parts.setdefault(name or own, answer) is not answer:
            raise UsageError(f"Two solutions would both be {name or own}. Rename one.")
    return parts, top


def _trees(codes: Sequence[TeacherFile]) -> list[ast.Module]:
    return [each.tree for each in codes]


def _by_its_path(answer: TeacherFile, tests: Sequence[TeacherFile], suite: Syntax) -> str:
    """The longest end of its path that the tests import, patch or run."""
    modules = {name.lstrip(".") for each in tests for name in each.imported()} | suite.dotted
    modules |= {f"{m}.{name}" for m in suite.modules for name in suite.variables if "." in m}
    steps = answer.whole_path.with_suffix("").parts[1:]
    for depth in range(min(len(steps), _DEEPEST), 0, -1):
        dotted, path = ".".join(steps[-depth:]), "/".join(steps[-depth:]) + ".py"
        is_patched = depth > 1 and any(text.startswith(f"{dotted}.") for text in suite.texts)
        is_joined = {*steps[-depth:-1], answer.path.name} <= suite.texts
        is_run = any(re.search(rf"(^|[/ ]){re.escape(path)}\b", text) for text in suite.texts)
        if dotted in modules or is_patched or is_joined or is_run:
            return path
    # The tests may import only its package, whose `__init__.py` passes its names on.
    for depth, folder in enumerate(list(answer.whole_path.parents)[:_DEEPEST], start=2):
        if folder.name in suite.tops and (folder / "__init__.py").is_file():
            return "/".join(steps[-depth:]) + ".py"
    return ""


def _by_its_code(answer: TeacherFile, tests: Sequence[TeacherFile], taken: set[str]) -> str:
    """The imported module from which the tests take most of what the solution defines."""
    terms = Terms({}, _trees(tests))
    own = [s for s in answer.tree.body if not isinstance(s, (ast.Import, ast.ImportFrom))]
    defined = set().union(*map(bound_names, own))

    def fit(module: str) -> tuple[int, bool, bool]:
        names = {name for each in tests for name in names_used(each.tree, module, terms)}
        is_library = module.partition(".")[0] in sys.stdlib_module_names
        return len(names & defined), module == answer.path.stem, not is_library

    modules = {name.lstrip(".") for each in tests for name in each.imported()} - {""}
    modules = {name for name in modules if name.partition(".")[0] not in OF_THE_GRADER}
    modules = {name for name in modules if f"{name.replace('.', '/')}.py" not in taken}
    unknown = {name for name in modules if not is_installed(name)}
    best = max(sorted(unknown or modules), key=fit, default="")
    is_only = unknown == {best} and not (taken or terms.runs_script)
    return f"{best.replace('.', '/')}.py" if best and (any(fit(best)[:2]) or is_only) else ""


def names_used(tree: ast.Module, module: str, terms: Terms) -> Iterator[str]:
    """The globals of a module that some tests import, or name after a dot."""
    *packages, last = module.split(".")
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in (module, last, *packages):
            for alias in node.names:
                if alias.name == "*":
                    yield from used_as_code(terms.suite_trees, [module])
                else:
                    yield alias.name
        elif isinstance(node, ast.alias) and node.name in (module, last, *packages):
            owned = (each.rpartition(".") for each in terms.suite.dotted)
            yield from (name for owner, _, name in owned if owner in (module, last, *packages))


@dataclass(frozen=True)
class PlacedTests:
    """Some tests, and what pytest would find around them."""

    tests: dict[str, TeacherFile]
    around: dict[str, TeacherFile]
    """Each conftest.py and __init__.py."""
    settings: dict[str, bytes]
    tops: list[Path]
    """The teacher's folders that these paths start from."""


def place_tests(tests: Sequence[TeacherFile], top: Path, is_in_folders: bool) -> PlacedTests:
    """They keep their folders only if that matters to them."""
    bases = {code: _base_of(code.whole_path, top) for code in tests}
    folders = {code.whole_path.parent for code in tests}
    terms = Terms({}, _trees(tests))
    named = (
        terms.suite.tops | terms.suite.texts | {*re.findall(r"(\w+)/", " ".join(terms.suite.texts))}
    )
    is_relative = any(name[:1] == "." for code in tests for name in code.imported())
    has_outer = any((base / "conftest.py").is_file() for base in {*bases.values()} - folders)
    matters = (
        is_in_folders or is_relative or has_outer or terms.leaves_its_folder or len(folders) > 1
    )
    if not (matters or any(folder.name in named for folder in folders)):
        bases = {code: code.whole_path.parent for code in tests}
    placed = PlacedTests({}, {}, {}, list(dict.fromkeys(bases.values())))
    for code, base in bases.items():
        below = code.whole_path.relative_to(base)
        name = below.with_name(_test_name(code)).as_posix()
        if placed.tests.setdefault(name, code) is not code:
            raise UsageError(f"Two test files would both be {name}. Rename one.")
        for folder in below.parents:
            markers = ["__init__.py"] * bool(folder.name or is_relative)
            for path in (base / folder / each for each in ("conftest.py", *markers)):
                if path.is_file() and path != code.whole_path:
                    placed.around[path.relative_to(base).as_posix()] = TeacherFile.read(path)
        placed.settings.update(() if placed.settings else _settings(code.whole_path, top))
    return placed


def _base_of(path: Path, top: Path) -> Path:
    if path.is_relative_to(top):
        return top
    near = (each for each in list(path.parents)[:3] if each.name in _OF_TESTS)
    return next((each.parent for each in near), path.parent)


def _test_name(code: TeacherFile) -> str:
    """One that pytest looks for, and that no helper beside it has."""
    suffix = ".py" if not code.is_doctest else ".rst" if code.path.suffix == ".rst" else ".txt"
    if re.fullmatch(rf"test_\w*\{suffix}", code.path.name):
        return code.path.name
    stem = (
        re.sub(r"\W", "_", re.sub(r"(?i)^tests?[-_]?|[-_]?tests?$", "", code.path.stem)) or "suite"
    )
    is_taken = code.path.with_name(f"test_{stem}{suffix}").exists()
    return f"test_{stem}{'_suite' * is_taken}{suffix}"


def _settings(test: Path, top: Path) -> dict[str, bytes]:
    """The nearest settings for pytest, up to one folder above that of both test and solution."""
    highest = (
        Path(os.path.commonpath([test.parent, top])).parent if test.anchor == top.anchor else top
    )
    for folder in (each for each in test.parents if each.is_relative_to(highest)):
        for name, sign in SETTINGS.items():
            if (path := folder / name).is_file() and sign in (data := path.read_bytes()):
                return {name: data}
    return {}
