"""Splits a suite's Python files into pieces, and finds the pieces that some of its tests need.

A *piece* is a top-level statement, a member of a test class, or a statement of such a class's
`setUp`. Students get a copy of a shown test with only the pieces that it needs. So where this
module cannot tell, it leaves a piece out. A run of the copy then shows whether anything is missing.
"""

import ast
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from grader.authoring.creating.requirements import is_installed
from grader.course.languages.python.outline import bound_names, last_name
from grader.course.syntax import Syntax
from grader.host.statements import top_level

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_SET_UP_PREFIXES = ("setup", "asyncsetup")
_USED_BY_RUNNER = (*_SET_UP_PREFIXES, "teardown", "asyncteardown", "pytest_configure", "__")
"""The starts of the names that pytest, unittest or Python look up without being told to.

Pytest's other hooks are left out, because one function of those serves all the tests.
"""
_TEST_CASE_SETTINGS = ("maxDiff", "longMessage", "failureException")


@dataclass(eq=False)
class Piece:
    """Some of a suite's code that is either handed out as a whole, or left out."""

    file: str
    node: ast.stmt
    parent: "Piece | None" = None
    children: "list[Piece] | None" = None
    """The pieces in the body of a test class or a `setUp`. Any other piece has None."""

    @property
    def name(self) -> str:
        """The name of a function or class, or "" for another statement."""
        return getattr(self.node, "name", "")

    @cached_property
    def defines(self) -> set[str]:
        """The names that it sets. Inside a `setUp`, these include the attributes of `self`."""
        names = {name.partition(".")[0] for name in bound_names(self.node)}
        if self.is_in_set_up:
            names |= _attributes_of_self(self.node, ast.Store)
        return names

    @property
    def is_in_set_up(self) -> bool:
        return self.parent is not None and isinstance(self.parent.node, FUNCTIONS)

    @cached_property
    def fixture_names(self) -> set[str]:
        """The names under which tests can ask for it, if it is a fixture."""
        for decorator in getattr(self.node, "decorator_list", ()):
            if "fixture" in last_name(getattr(decorator, "func", decorator)):
                return {self.name, *_strings(getattr(decorator, "keywords", ()))}
        return set()

    @property
    def is_autouse(self) -> bool:
        return any(
            "autouse" in ast.unparse(each) for each in getattr(self.node, "decorator_list", ())
        )

    @property
    def is_test(self) -> bool:
        if not self.parent and posixpath.basename(self.file) == "__init__.py":
            return False  # pytest collects no function from there.
        is_function = isinstance(self.node, FUNCTIONS) and not self.is_in_set_up
        return is_function and self.name.startswith("test") and not self.fixture_names

    @property
    def is_used_by_runner(self) -> bool:
        """Whether pytest, unittest or Python use it although no test names it."""
        if isinstance(self.node, ast.ImportFrom):
            return self.node.module == "__future__" or "*" in self.defines
        if self.is_in_set_up:
            return False
        if isinstance(self.node, FUNCTIONS):
            return self.is_autouse or self.name.lower().startswith(_USED_BY_RUNNER)
        special = ("pytestmark", "pytest_plugins", "__test__", *_TEST_CASE_SETTINGS)
        return not self.defines.isdisjoint(special)

    @property
    def code(self) -> list[ast.AST]:
        """Its own syntax trees, without those of its children."""
        node = self.node
        if self.children is None:
            return [node]
        if isinstance(node, ast.ClassDef):
            return [*node.decorator_list, *node.bases, *node.keywords]
        assert isinstance(node, FUNCTIONS)
        return [*node.decorator_list, node.args]

    @cached_property
    def reads(self) -> set[str]:
        """The variables that it uses, apart from its own local ones."""
        return {name for node in self.code for name in _free_names(node)}

    @cached_property
    def attributes(self) -> set[str]:
        """The attributes that it reads, of any object."""
        nodes = (node for code in self.code for node in ast.walk(code))
        found = (node for node in nodes if isinstance(node, ast.Attribute))
        return {node.attr for node in found if isinstance(node.ctx, ast.Load)}

    @cached_property
    def fixtures_used(self) -> set[str]:
        """The fixtures that it may ask for, by a parameter or by a string."""
        names = set()
        if isinstance(self.node, FUNCTIONS) and (self.is_test or self.fixture_names):
            names |= {each.arg for each in ast.walk(self.node.args) if isinstance(each, ast.arg)}
        for node in (node for code in self.code for node in ast.walk(code)):
            if isinstance(node, ast.Call) and "fixture" in last_name(node.func):
                names |= _strings(node.args)
        return names


@dataclass
class SuitePieces:
    """All the pieces of a suite's Python files."""

    by_file: dict[str, list[Piece]] = field(default_factory=dict)
    """The top-level pieces of each file."""

    @classmethod
    def of(cls, trees: Mapping[str, ast.Module]) -> "SuitePieces":
        test_classes = _test_class_names(trees.values())
        return cls(
            {file: _split(file, tree.body, None, test_classes) for file, tree in trees.items()}
        )

    @cached_property
    def all(self) -> list[Piece]:
        pieces = [piece for top in self.by_file.values() for piece in top]
        for piece in pieces:
            pieces += piece.children or ()
        return pieces

    def find_test(self, id: str) -> list[Piece]:
        """Return the classes around the test with this id, and last of all its function.

        Return [] if no `def` has that name, as when a loop generates the test.
        """
        file, *names = id.split("::")
        found: list[Piece] = []
        for name in names:
            scope = self._members(found[-1]) if found else self._definitions(file, name)
            if not (piece := next((each for each in scope if each.name == name), None)):
                return []
            found.append(piece)
        return found if found and isinstance(found[-1].node, FUNCTIONS) else []

    def needed_by(self, roots: Iterable[Piece]) -> set[Piece]:
        """Return the `roots`, and the other pieces that they need. No other test is among those."""
        kept = set(roots)
        while more := {piece for piece in self._used_by(kept) if not piece.is_test} - kept:
            kept |= more
        return kept

    def files_of(self, kept: set[Piece]) -> set[str]:
        """Return the files that hold the `kept` pieces, and those that are imported with them."""
        files = {piece.file for piece in kept}
        files |= {file for piece in kept for file in self._imported_files(piece)}
        folders = tuple(f"{posixpath.dirname(file)}/".lstrip("/") for file in files)
        for file in self.by_file:
            folder, name = posixpath.split(file)
            is_above = any(each.startswith(f"{folder}/".lstrip("/")) for each in folders)
            if is_above and name in ("conftest.py", "__init__.py"):
                files.add(file)
        return files

    def _used_by(self, kept: set[Piece]) -> Iterator[Piece]:
        """Yield the pieces that the `kept` pieces use directly."""
        files = self.files_of(kept)
        fixtures = {name for piece in kept for name in piece.fixtures_used}
        attributes = {name for piece in kept for name in piece.attributes}
        for piece in kept:
            if piece.parent:
                yield piece.parent
            for name in piece.reads:
                yield from self._resolve(piece, name)
            for file in self._imported_files(piece):
                is_module = isinstance(piece.node, ast.Import) or not self._imports_names(
                    piece, file
                )
                names = attributes if is_module else {each.name for each in _aliases(piece)}
                yield from (each for each in self.by_file[file] if each.defines & names)
        for piece in self.all:
            if (
                piece in kept
                or piece.file not in files
                or (piece.parent and piece.parent not in kept)
            ):
                continue
            is_fixture = piece.fixture_names & fixtures
            is_imported_fixture = (
                isinstance(piece.node, ast.ImportFrom) and piece.defines & fixtures
            )
            is_member = piece.parent and piece.defines & attributes
            is_asked_for = is_fixture or is_imported_fixture or is_member
            if is_asked_for or piece.is_used_by_runner or self._is_harmless_effect(piece, kept):
                yield piece

    def _is_harmless_effect(self, piece: Piece, kept: set[Piece]) -> bool:
        """Return whether a piece is run for its effect, and uses no data that is being left out.

        Examples are `sys.path.insert(0, "..")` and `self.stack.push(1)`.
        """
        if piece.defines and not (piece.is_in_set_up and self._is_never_used(piece)):
            return False
        used = [each for name in piece.reads for each in self._resolve(piece, name)]
        if not piece.is_in_set_up:
            # Such a statement could be a test in disguise, or could add tests to a class.
            is_simple = isinstance(piece.node, (ast.Expr, ast.Assign, ast.AugAssign))
            if not is_simple or any(each.name or self._is_submission(each) for each in used):
                return False
        own = _attributes_of_self(piece.node, ast.Load)
        used += [each for each in self.all if each.parent and each.defines & own]
        return all(each in kept or each is piece or self._is_outside_import(each) for each in used)

    def _is_never_used(self, piece: Piece) -> bool:
        others = (each for each in self.all if each is not piece)
        return not any(piece.defines & (each.attributes | each.reads) for each in others)

    def _is_outside_import(self, piece: Piece) -> bool:
        """Return whether a piece imports a library or the student's code."""
        return isinstance(piece.node, _IMPORTS) and not self._imported_files(piece)

    def _is_submission(self, piece: Piece) -> bool:
        modules = Syntax.of([ast.Module([piece.node], [])]).modules
        return self._is_outside_import(piece) and not all(map(is_installed, modules))

    def _resolve(self, user: Piece, name: str) -> list[Piece]:
        """Return the pieces that set a variable which `user` reads."""
        beside = user.parent.children or [] if user.parent else []
        if isinstance(user.node, FUNCTIONS):  # Only its decorators can see the class's variables.
            in_decorators = {
                each for node in user.node.decorator_list for each in _free_names(node)
            }
            beside = beside if name in in_decorators or user.is_in_set_up else []
        local = [each for each in beside if name in bound_names(each.node) and each is not user]
        if local:
            return local
        found = [each for each in self.by_file[user.file] if name in each.defines]
        for star in (each for each in self.by_file[user.file] if "*" in each.defines):
            for file in self._imported_files(star):
                found += [each for each in self.by_file[file] if name in each.defines]
        return found

    def _definitions(self, file: str, name: str) -> list[Piece]:
        """Return the pieces that a global name of a file may stand for, the last one first."""
        own = [each for each in self.by_file.get(file, ()) if each.name == name]
        return own[::-1] or [each for each in self.all if each.name == name and not each.parent]

    def _members(self, owner: Piece, depth: int = 0) -> Iterator[Piece]:
        """Yield the members of a test class, and then those of its base classes."""
        yield from reversed(owner.children or ())
        for base in getattr(owner.node, "bases", ()) if depth < len(self.all) else ():
            for each in self._definitions(owner.file, last_name(base)):
                if each is not owner:
                    yield from self._members(each, depth + 1)

    def _imported_files(self, piece: Piece) -> list[str]:
        """Return the suite's own files that a piece imports."""
        modules = []
        for node in (node for code in piece.code for node in ast.walk(code)):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules += [
                    node.module or "",
                    *(f"{node.module or ''}.{a.name}" for a in node.names),
                ]
        return [file for file in self.by_file if any(_is_module(file, each) for each in modules)]

    def _imports_names(self, piece: Piece, file: str) -> bool:
        """Return whether a piece is `from FILE import ...`, as opposed to importing the module."""
        return isinstance(piece.node, ast.ImportFrom) and _is_module(file, piece.node.module or "")


def _is_module(file: str, module: str) -> bool:
    path = module.strip(".").replace(".", "/")
    return bool(path) and f"/{file}".endswith((f"/{path}.py", f"/{path}/__init__.py"))


def _aliases(piece: Piece) -> list[ast.alias]:
    return [node for node in ast.walk(piece.node) if isinstance(node, ast.alias)]


def _split(
    file: str, body: list[ast.stmt], parent: Piece | None, test_classes: set[str]
) -> list[Piece]:
    """Return the pieces of a body. A docstring is left out, since it may describe any test."""
    pieces = []
    for statement in (each for whole in body for each in _single_assignments(whole)):
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        if isinstance(statement, ast.ImportFrom):
            pieces += [Piece(file, single, parent) for single, _ in top_level([statement])]
            continue
        piece = Piece(file, statement, parent)
        is_test_class = isinstance(statement, ast.ClassDef) and statement.name in test_classes
        is_set_up = piece.name.lower().startswith(_SET_UP_PREFIXES) and not piece.fixture_names
        if is_test_class or (parent and (is_set_up or piece.is_autouse)):
            piece.children = _split(file, getattr(statement, "body", []), piece, test_classes)
        pieces.append(piece)
    return pieces


def _single_assignments(statement: ast.stmt) -> list[ast.stmt]:
    """Split `a, b = 1, 2` into two assignments, since a shown test may need only one of them.

    Any other statement stays whole, and so does one like `a, b = b, a`.
    """
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values) as right):
            is_starred = any(isinstance(each, ast.Starred) for each in (*targets, *values))
            read = {last_name(node) for node in ast.walk(right) if isinstance(node, ast.expr)}
            names = {last_name(each) for each in targets}
            if len(targets) == len(values) and not is_starred and names.isdisjoint(read):
                pairs = zip(targets, values, strict=True)
                return [ast.copy_location(ast.Assign([to], e), statement) for to, e in pairs]
    return [statement]


def _test_class_names(trees: Iterable[ast.Module]) -> set[str]:
    """Return the names of the classes that hold tests, and of their base classes and subclasses."""
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    names = {
        each.name
        for each in classes
        if any(
            isinstance(node, FUNCTIONS) and node.name.startswith("test") for node in ast.walk(each)
        )
    }
    families = [{each.name, *map(last_name, each.bases)} - {"object", "ABC"} for each in classes]
    while more := {name for family in families if family & names for name in family} - names:
        names |= more
    return names


def _free_names(node: ast.AST) -> set[str]:
    """Return the variables that some code reads from outside its own functions."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
        local = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        local = local.union(*map(bound_names, body))
        declared = (each for each in ast.walk(node) if isinstance(each, ast.Global))
        local -= {name for each in declared for name in each.names}
        head = [each for each in ast.iter_child_nodes(node) if each not in body]
        inside = set[str]().union(*map(_free_names, body)) - local
        return inside.union(*map(_free_names, head))
    names = set[str]().union(*map(_free_names, ast.iter_child_nodes(node)))
    for generator in getattr(node, "generators", ()):
        names -= bound_names(generator.target) - _free_names(generator.iter)
    return names


def _attributes_of_self(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {
        each.attr
        for each in ast.walk(node)
        if isinstance(each, ast.Attribute)
        and isinstance(each.ctx, context)
        and getattr(each.value, "id", "") in ("self", "cls")
    }


def _strings(nodes: Iterable[ast.AST]) -> set[str]:
    constants = (
        each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Constant)
    )
    return {each.value for each in constants if isinstance(each.value, str)}
