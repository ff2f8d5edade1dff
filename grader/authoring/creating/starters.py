"""Makes a starter from a solution. It keeps the names that the tests use, without the answers."""

import ast
import copy
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.authoring.creating.placement import names_used
from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.code_facts import CodeFacts
from grader.course.languages import PYTHON
from grader.course.languages.python.outline import bound_names, last_name
from grader.course.syntax import Syntax, nodes_of
from grader.errors import UsageError
from grader.host.protocol.proxies import is_dunder
from grader.host.statements import main_guard, on_import

STARTERS_WITH_ALL_STUBS = 2
"""How many of the candidates, from the first, have a stub for everything that students write."""
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_KEPT_DECORATORS = (
    "property",
    "staticmethod",
    "classmethod",
    "setter",
    "abstractmethod",
    "dataclass",
)
_GENERIC_TYPES = ("list", "dict", "tuple", "set", "optional", "union", "callable")
_PATH_FUNCTIONS = ("Path", "abspath", "dirname", "join", "realpath", "resolve", "with_name", "str")
_RAISE_NOT_IMPLEMENTED = ast.Raise(ast.Name("NotImplementedError", ast.Load()), None)
_INIT_STUB = ast.parse("def __init__(self): raise NotImplementedError").body[0]


def starter_candidates(
    reference: Mapping[str, TeacherFile],
    own_starters: Sequence[TeacherFile],
    facts: CodeFacts,
    has_doctests: bool,
    data_words: Collection[str] = (),
) -> list[dict[str, bytes]]:
    """Return possible starters. Each one keeps less of the solution than the one before it.

    There are several because a starter must earn no points, which only grading it can show. Each
    starter has a file for every file of the reference. The teacher's `own_starters` are used as
    they are, in every candidate.

    `data_words` are the words in the suite's data files. They count if the tests look up a name
    that they compute, as in `getattr(agents, case["class"])`.
    """
    from_teacher = _match_own_starters(reference, own_starters)
    trees = [*facts.suite_trees, *(file.tree for file in reference.values())]
    trees += facts.provided.values()
    # One file of the solution may need a name from another, so all the code counts as a user.
    all_code = CodeFacts(facts.parts, trees)
    words = {*facts.words, *Syntax.of(facts.provided.values()).attributes}
    if len(reference) > 1:
        words |= all_code.words
    looks_up_names = _looks_up_computed_names(facts.suite_trees)
    if looks_up_names:
        words.update(data_words)
    versions_by_file = []
    for name, file in reference.items():
        module = name.removesuffix(".py").replace("/", ".")
        used = {each for tree in trees for each in names_used(tree, module, all_code)}
        used |= _names_in_patch_targets(module, facts.suite)
        defined = _definitions(file.tree)
        if has_doctests:  # A doctest has all the module's globals, even those that it imports.
            used |= _globals_of(file.tree) & (facts.suite.variables | facts.suite.names_in_texts)
        elif looks_up_names:
            used |= defined & {*facts.words, *data_words}
        elif not used:
            used |= defined & facts.words
            used |= _variables(file.tree) & facts.suite.attributes
        if looks_up_names and not (used or _runs_statements(file.tree)):
            # Nothing shows which names the tests will ask for.
            used = {each for each in defined if not each.startswith("_")}
        if "doctest" in facts.words:  # The tests run the examples in the student's docstrings.
            for statement in file.tree.body:
                if ">>> " in ast.unparse(statement):
                    used |= bound_names(statement)
        versions_by_file.append([text.encode() for text in _versions(file.tree, used, words)])
    return [
        dict(zip(reference, versions, strict=True)) | from_teacher
        for versions in zip(*versions_by_file, strict=True)
    ]


def _looks_up_computed_names(trees: Sequence[ast.Module]) -> bool:
    """Return whether the code gets an attribute whose name is not written out in that place."""
    for node in (node for tree in trees for node in nodes_of(tree)):
        match node:
            case ast.Call(ast.Name("getattr"), [_, name, *_]) if type(name) is not ast.Constant:
                return True
            case ast.Call(ast.Name("vars" | "eval"), [_, *_]) | ast.Attribute(_, "__dict__"):
                return True
    return False


def _names_in_patch_targets(module: str, suite: Syntax) -> set[str]:
    """Return the module's names in strings. For `patch("dice.random.choice")`, that is `random`."""
    targets = (text for text in suite.texts if text.startswith(f"{module}."))
    return {text.removeprefix(f"{module}.").partition(".")[0] for text in targets} - {"py"}


def _globals_of(tree: ast.Module) -> set[str]:
    return set[str]().union(*map(_top_names, on_import(tree)))


def _variables(tree: ast.Module) -> set[str]:
    assignments = (each for each in tree.body if isinstance(each, (ast.Assign, ast.AnnAssign)))
    return set[str]().union(*map(bound_names, assignments))


def _runs_statements(tree: ast.Module) -> bool:
    """Return whether a module is a script: one that has a call or a loop at its top level."""
    return any(
        isinstance(each, (ast.For, ast.While))
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Call))
        for each in tree.body
    )


def _definitions(tree: ast.Module) -> set[str]:
    """Return the names of a module's functions and classes, and its other names for them."""
    names = set[str]()
    for statement in tree.body:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(statement.name)
            case ast.Assign(_, ast.Lambda()):
                names |= bound_names(statement)
            case ast.Assign(_, ast.Name(original)) if original in names:
                names |= bound_names(statement)
    return names


def _top_names(statement: ast.AST) -> set[str]:
    """Return the globals that a statement sets. For `import os.path`, that is `os`."""
    return {name.partition(".")[0] for name in bound_names(statement)}


def _match_own_starters(
    reference: Mapping[str, TeacherFile], own_starters: Sequence[TeacherFile]
) -> dict[str, bytes]:
    """Pair each starter that the teacher gave with a solution file, and return them by its path.

    A starter goes to the solution file with the same path, or else the same file name, or else the
    most defined names in common. Raise UsageError if it fits none.
    """
    matched: dict[str, bytes] = {}
    for starter in own_starters:
        defined = PYTHON.names_defined(starter.text)
        ranks = {
            name: (
                f"/{starter.absolute_path.as_posix()}".endswith(f"/{name}"),
                posixpath.basename(name) == starter.path.name,
                len(defined & PYTHON.names_defined(file.text)),
            )
            for name, file in reference.items()
            if name not in matched
        }
        best = max(ranks, key=ranks.__getitem__, default="")
        if not best or (len(reference) > 1 and not any(ranks[best])):
            raise UsageError(
                f"{starter.path} is not the starter for any of {', '.join(reference)}. "
                "Give each starter the name of the file that it is for."
            )
        matched[best] = starter.data
    return matched


def _versions(tree: ast.Module, used: Collection[str], words: Collection[str]) -> Iterator[str]:
    """Yield four starters for one file. Each keeps less of the solution than the one before it.

    The first keeps the constants, and the second only those that no test uses. The third has no
    constants and no class members. The last is only a comment. `used` are the module's names that
    other code uses, and `words` are all the names in that code.
    """
    defined = set().union(*map(bound_names, tree.body))
    names = ", ".join(sorted(defined & set(used))) or "your answer"
    comment = f"# Write {names} here.\n"
    for text in (
        _starter_text(tree, used, words, _constants(tree), with_members=True),
        _starter_text(tree, used, words, _constants(tree, excluded=used), with_members=True),
        _starter_text(tree, used, words, [], with_members=False),
    ):
        yield text if used else f"{text}\n{comment}".lstrip()
    yield comment


def _constants(tree: ast.Module, excluded: Collection[str] = ()) -> list[ast.stmt]:
    """Return the assignments to upper-case names whose values use only literals and constants."""
    constants: list[ast.stmt] = []
    known = set[str]()
    for statement in tree.body:
        if not (isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value):
            continue
        names = bound_names(statement)
        if names <= set(excluded) or not all(name.isupper() for name in names):
            continue
        nodes = list(ast.walk(statement.value))
        has_code = any(isinstance(n, (ast.Call, ast.Lambda, ast.comprehension)) for n in nodes)
        names_read = {node.id for node in nodes if isinstance(node, ast.Name)}
        if not has_code and names_read <= known:
            constants.append(statement)
            known |= names
    return constants


def _starter_text(
    tree: ast.Module,
    used: Collection[str],
    words: Collection[str],
    kept: list[ast.stmt],
    with_members: bool,
) -> str:
    """Return a starter made from the solution `tree`, with a stub for each name in `used`.

    The statements in `kept` stay unchanged. If `with_members` is true, a class gets stubs for its
    members that `words`, the names in the tests, mention.
    """
    needed = set(used)
    given = _without_answers(tree)
    statements: list[ast.stmt] = []
    # Work from the end of the file, because a signature may need a name that is defined above it.
    for statement in reversed(tree.body):
        if main_guard(statement) is not None:
            continue
        if statement in kept or (statement in given and _top_names(statement) & needed):
            stubs = [statement]
        else:
            stubs = _stubs(statement, needed, words, with_members)
        for stub in reversed(stubs):
            needed -= bound_names(stub)
            needed |= _names_read(stub)
            statements.insert(0, stub)
    return _format(statements)


def _without_answers(tree: ast.Module) -> list[ast.stmt]:
    """Return the statements that set a name and hold no answer, so a starter may have them whole.

    They are a second name for a function or class, a path that is made from `__file__`, and a block
    that only chooses between imports.
    """
    definitions = _definitions(tree)
    paths = {"__file__", "__name__"}
    found: list[ast.stmt] = []
    for statement in tree.body:
        match statement:
            case ast.Assign(_, ast.Name(name)) if name in definitions:
                found.append(statement)
            case ast.Assign(_, value) | ast.AnnAssign(_, _, ast.expr() as value):
                if _names_read(statement) & paths and _only_builds_a_path(value):
                    found.append(statement)
                    paths |= bound_names(statement)
            case ast.Try() | ast.If():
                inner = [each for each in ast.walk(statement) if isinstance(each, ast.stmt)][1:]
                if all(isinstance(each, (ast.Import, ast.ImportFrom, ast.Pass)) for each in inner):
                    found.append(statement)
    return found


def _only_builds_a_path(value: ast.expr) -> bool:
    for node in ast.walk(value):
        if isinstance(node, (ast.Lambda, ast.comprehension)):
            return False
        if isinstance(node, ast.Call) and last_name(node.func) not in _PATH_FUNCTIONS:
            return False
    return True


def _names_read(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _format(statements: list[ast.stmt]) -> str:
    """Return the statements as source text.

    Two blank lines separate them, except in a run of imports or of assignments.
    """
    text = ""
    previous: ast.stmt | None = None
    for statement in statements:
        is_definition = isinstance(statement, (*_FUNCTIONS, ast.ClassDef))
        if is_definition or type(statement) is not type(previous):
            text += "\n\n"
        text += ast.unparse(ast.fix_missing_locations(statement)).strip() + "\n"
        previous = statement
    return text.strip() + "\n"


def _stubs(
    statement: ast.stmt, needed: set[str], words: Collection[str], with_members: bool
) -> list[ast.stmt]:
    """Return what a starter has in place of one statement of the solution, without the answer.

    For example, a function's body becomes `raise NotImplementedError`. Only the names in `needed`
    are defined. If `with_members` is true, a class gets stubs for its members that `words`, the
    names in the tests, mention.
    """
    if isinstance(statement, ast.ImportFrom) and (
        statement.module == "__future__" or "*" in bound_names(statement)
    ):
        return [statement]
    names = sorted(_top_names(statement) & needed)
    if not names:
        return []
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        kept = copy.copy(statement)
        kept.names = [each for each in statement.names if _top_names(each) & needed]
        return [kept]
    if isinstance(statement, _FUNCTIONS):
        return [_function_stub(statement)]
    if isinstance(statement, ast.ClassDef):
        return [_class_stub(statement, words) if with_members else _bare_class_stub(statement)]
    if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda):
        return [_function_stub(_lambda_as_def(name, statement.value)) for name in names]
    if isinstance(statement, ast.Assign) and _defines_a_type(statement.value):
        return [statement]
    return [_variable_stub(name) for name in names]


def _lambda_as_def(name: str, function: ast.Lambda) -> ast.FunctionDef:
    (definition,) = ast.parse(f"def {name}({ast.unparse(function.args)}): pass").body
    assert isinstance(definition, ast.FunctionDef)
    return definition


def _defines_a_type(value: ast.expr) -> bool:
    """Return whether an assigned value is a type alias, a namedtuple, a TypeVar or a NewType."""
    if isinstance(value, ast.Call):
        return ast.unparse(value.func).endswith(("namedtuple", "TypeVar", "NewType"))
    return isinstance(value, ast.Subscript) and ast.unparse(value.value).lower() in _GENERIC_TYPES


def _variable_stub(name: str) -> ast.stmt:
    return ast.parse(f"{name} = ...").body[0]


def _docstring(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _kept_decorators(decorators: list[ast.expr]) -> list[ast.expr]:
    """Return the decorators that a starter keeps: those that shape the interface, like `property`.

    Any other decorator, such as a cache, is part of the answer.
    """
    return [
        decorator
        for decorator in decorators
        if ast.unparse(decorator).partition("(")[0].endswith(_KEPT_DECORATORS)
    ]


def _function_stub(node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
    stub = copy.copy(node)
    if node.body != _docstring(node):  # A function that only holds doctests is complete.
        stub.body = [*_docstring(node), _RAISE_NOT_IMPLEMENTED]
    stub.decorator_list = _kept_decorators(node.decorator_list)
    return stub


def _class_stub(node: ast.ClassDef, words: Collection[str]) -> ast.stmt:
    """Return a solution's class as it appears in a starter, with stubs in place of its members.

    It has the public fields, the dunder methods, and the members named in `words`, the names that
    the tests use. An exception class keeps no members. An enum keeps all of its values.
    """
    bases = " ".join(map(ast.unparse, node.bases))
    is_exception = "Error" in bases or "Exception" in bases
    members: list[ast.stmt] = []
    for member in [] if is_exception else node.body:
        if isinstance(member, _FUNCTIONS):
            if member.name in words or is_dunder(member.name):
                members.append(_function_stub(member))
        elif isinstance(member, ast.AnnAssign) and not ast.unparse(member.target).startswith("_"):
            members.append(ast.AnnAssign(member.target, member.annotation, None, member.simple))
        elif isinstance(member, ast.Assign) and ("Enum" in bases or "Flag" in bases):
            members.append(member)
        elif isinstance(member, ast.Assign):
            members += map(_variable_stub, sorted(bound_names(member) & set(words)))
    stub = copy.copy(node)
    stub.body = [*_docstring(node), *(members or [ast.Pass()])]
    stub.decorator_list = _kept_decorators(node.decorator_list)
    return stub


def _bare_class_stub(node: ast.ClassDef) -> ast.stmt:
    """Return a class with the same name that has only an `__init__` stub, and no base classes."""
    stub = copy.copy(node)
    stub.body = [_INIT_STUB]
    stub.bases = []
    stub.keywords = []
    stub.decorator_list = []
    return stub
