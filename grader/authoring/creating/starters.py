"""Derives a starter from a solution: the names that the tests use, without the answers."""

import ast
import copy
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.authoring.creating import placement
from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.languages import PYTHON
from grader.course.languages.python.outline import bound_names
from grader.course.terms import Terms
from grader.errors import UsageError
from grader.host.protocol.proxies import is_dunder
from grader.host.statements import main_guard

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECLARING = ("property", "staticmethod", "classmethod", "setter", "abstractmethod", "dataclass")
_UNWRITTEN = ast.Raise(ast.Name("NotImplementedError", ast.Load()), None)
_INIT = ast.parse("def __init__(self): raise NotImplementedError").body[0]


def starters_for(
    parts: Mapping[str, TeacherFile], own: Sequence[TeacherFile], terms: Terms, keeps_all: bool
) -> list[dict[str, bytes]]:
    """Candidate starters, each with less of the solution than the last.

    A file in `own` is used as it is.
    """
    given: dict[str, bytes] = {}
    for code in own:
        defined = PYTHON.names_defined(code.text)
        fits = {
            name: (
                f"/{code.whole_path.as_posix()}".endswith(f"/{name}"),
                posixpath.basename(name) == code.path.name,
                len(defined & PYTHON.names_defined(each.text)),
            )
            for name, each in parts.items()
            if name not in given
        }
        best = max(fits, key=fits.__getitem__, default="")
        if not best or (len(parts) > 1 and not any(fits[best])):
            raise UsageError(
                f"{code.path} is the starter of none of {', '.join(parts)}. Name it so."
            )
        given[best] = code.data
    trees = [*terms.suite_trees, *(each.tree for each in parts.values()), *terms.provided.values()]
    both = Terms(terms.parts, trees)
    derived = []
    for name, code in parts.items():
        module = name.removesuffix(".py").replace("/", ".")
        used = {each for tree in trees for each in placement.names_used(tree, module, both)}
        used |= PYTHON.names_defined(code.text) & terms.words if keeps_all or not used else set()
        if "doctest" in terms.words:  # The tests run the examples in the student's docstrings.
            used |= {n for s in code.tree.body if ">>> " in ast.unparse(s) for n in bound_names(s)}
        derived.append(
            [
                text.encode()
                for text in _barer_and_barer(
                    code.tree, used, both.words if len(parts) > 1 else terms.words
                )
            ]
        )
    return [dict(zip(parts, texts, strict=True)) | given for texts in zip(*derived, strict=True)]


def _barer_and_barer(
    tree: ast.Module, used: Collection[str], words: Collection[str]
) -> Iterator[str]:
    """Gives starters that keep less and less of the solution, since one must earn nothing.

    `used` are the globals that the tests import, and `words` are all the words in them.
    """
    names = ", ".join(sorted(set().union(*map(bound_names, tree.body)) & {*used})) or "your answer"
    empty, constants = f"# Write {names} here.\n", _constants(tree)
    untested = _constants(tree, but=used)
    for kept, is_bare in (constants, False), (untested, False), ([], True):
        text = _starter(tree, used, words, kept, is_bare)
        yield text if used else f"{text}\n{empty}".lstrip()
    yield empty


def _constants(tree: ast.Module, but: Collection[str] = ()) -> list[ast.stmt]:
    """Assignments to names in capitals, of values that take no call and no other name."""
    found, known = list[ast.stmt](), set[str]()
    for statement in tree.body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            names, nodes = bound_names(statement), list(ast.walk(statement.value))
            is_plain = not any(
                isinstance(n, (ast.Call, ast.Lambda, ast.comprehension)) for n in nodes
            )
            needed = {node.id for node in nodes if isinstance(node, ast.Name)}
            if names - {*but} and all(map(str.isupper, names)) and is_plain and needed <= known:
                found.append(statement)
                known |= names
    return found


def _starter(
    tree: ast.Module,
    used: Collection[str],
    words: Collection[str],
    kept: list[ast.stmt],
    is_bare: bool,
) -> str:
    needed, blocks = set(used), []
    # From the end, because a signature may need what is defined above it.
    for statement in reversed([s for s in tree.body if main_guard(s) is None]):
        stubs = [statement] if statement in kept else _stubs(statement, needed, words, is_bare)
        for stub in reversed(stubs):
            needed -= bound_names(stub)
            needed |= {
                node.id
                for node in ast.walk(stub)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            }
            blocks.append(stub)
    text, previous = "", ast.stmt()
    for block in reversed(blocks):
        is_run = type(block) is type(previous) and not isinstance(
            block, (*_DEFINITIONS, ast.ClassDef)
        )
        text += ("\n" if is_run else "\n\n\n") + ast.unparse(
            ast.fix_missing_locations(block)
        ).strip()
        previous = block
    return text.strip() + "\n"


def _stubs(
    statement: ast.stmt, needed: set[str], words: Collection[str], is_bare: bool
) -> list[ast.stmt]:
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return [statement]
    names = sorted(bound_names(statement) & needed)
    if not names:
        return []
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        kept = copy.copy(statement)
        kept.names = [each for each in statement.names if (each.asname or each.name) in names]
        return [kept]
    if isinstance(statement, _DEFINITIONS):
        return [_function(statement)]
    if isinstance(statement, ast.ClassDef):
        return [_class(statement, words, is_bare)]
    if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda):
        return [_function(_as_definition(name, statement.value)) for name in names]
    if isinstance(statement, ast.Assign) and _makes_a_type(statement.value):
        return [statement]
    return [_blank(name) for name in names]


def _as_definition(name: str, function: ast.Lambda) -> ast.FunctionDef:
    (made,) = ast.parse(f"def {name}({ast.unparse(function.args)}): pass").body
    assert isinstance(made, ast.FunctionDef)
    return made


def _makes_a_type(value: ast.expr) -> bool:
    """A type alias, or a class that is only a list of fields."""
    if isinstance(value, ast.Call):
        return ast.unparse(value.func).endswith(("namedtuple", "TypeVar", "NewType"))
    return isinstance(value, ast.Subscript) and ast.unparse(value.value).lower() in (
        *("list", "dict", "tuple", "set", "optional", "union", "callable"),
    )


def _blank(name: str) -> ast.stmt:
    return ast.parse(f"{name} = ...").body[0]


def _docstring(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _declaring(decorators: list[ast.expr]) -> list[ast.expr]:
    """Any other decorator, such as a cache, is part of the answer."""
    return [each for each in decorators if ast.unparse(each).partition("(")[0].endswith(_DECLARING)]


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
    stub = copy.copy(node)
    stub.body = [*_docstring(node), _UNWRITTEN]
    stub.decorator_list = _declaring(node.decorator_list)
    return stub


def _class(node: ast.ClassDef, words: Collection[str], is_bare: bool) -> ast.stmt:
    bases = " ".join(map(ast.unparse, node.bases))
    body: list[ast.stmt] = []
    for member in () if is_bare or "Error" in bases or "Exception" in bases else node.body:
        if isinstance(member, _DEFINITIONS):
            if member.name in words or is_dunder(member.name):
                body.append(_function(member))
        elif isinstance(member, ast.AnnAssign) and not ast.unparse(member.target).startswith("_"):
            body.append(ast.AnnAssign(member.target, member.annotation, None, member.simple))
        elif isinstance(member, ast.Assign) and (names := bound_names(member) & {*words}):
            body += [member] if "Enum" in bases else map(_blank, sorted(names))
    stub = copy.copy(node)
    stub.body = [*_docstring(node), *body] if body else [*_docstring(node), ast.Pass()]
    stub.decorator_list = _declaring(node.decorator_list)
    if is_bare:
        stub.body, stub.bases, stub.keywords, stub.decorator_list = [_INIT], [], [], []
    return stub
