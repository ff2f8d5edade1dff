"""What an exercise allows across the boundary: only what its own reference and suite need.

All of it is read from their syntax trees, so a comment or a docstring changes nothing.
`grade verify` prints the result.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.course.syntax import DOCUMENTED, Syntax, joined, nodes_of
from grader.hosts.statements import on_import
from grader.languages.python.outline import bound_names, last_name
from grader.remote.proxies import ARITHMETIC, ORDERING

_FILE_NAMES = """open read_text write_text read_bytes pathlib shutil glob listdir os.path os.walk
    sqlite3 loadtxt genfromtxt read_csv to_csv fileinput linecache shelve zipfile tarfile"""
_WITH_OPERATORS = {"Flag", "IntFlag", "Set", "MutableSet", "UserList", "UserDict", "UserString"}
_GUARDED = frozenset({*ARITHMETIC, *ORDERING, "__contains__"})
_DOTS = re.compile(r"(^|[/\\])\.\.($|[/\\])")
_PATCHING = {"patch", "monkeypatch", "setattr", "delattr", "vars", "__dict__", "__builtins__"}
_OF_WARNINGS = {"warns", "recwarn", "deprecated_call", "assertWarns", "assertWarnsRegex"}
_OF_LOGS = {"caplog", "assertLogs", "assertNoLogs", "addHandler"}
_MEASURING = {"process_time", "process_time_ns", "thread_time", "getrusage", "tracemalloc"}
_READERS_OF_THE_PROCESS = {
    "environment": {"os.environ", "os.getenv"},
    "current folder": {"os.getcwd", "Path.cwd"},
    "recursion limit": {"sys.getrecursionlimit"},
    "threads": {"threading.active_count", "threading.enumerate"},
}
_OF_A_SCRIPT = {"input", "stdin", "argv", "parse_args", "fileinput"}


@dataclass(frozen=True)
class Terms:
    parts: Mapping[str, ast.Module]
    """The reference's files, by the names that import them."""
    suite_trees: Sequence[ast.Module] = ()
    provided: Mapping[str, ast.Module] = field(default_factory=dict)
    """The modules that every submission has beside it, by name."""

    @cached_property
    def reference(self) -> ast.Module:
        return joined(self.parts.values())

    @cached_property
    def suite(self) -> Syntax:
        return Syntax.of(self.suite_trees)

    @property
    def _suite_nodes(self) -> Iterator[ast.AST]:
        return (node for tree in self.suite_trees for node in nodes_of(tree))

    @cached_property
    def own(self) -> Syntax:
        return Syntax.of([self.reference])

    @cached_property
    def words(self) -> frozenset[str]:
        """The names in the suite, and the words in its strings, as in `patch("random.choice")`."""
        return frozenset(self.suite.names | self.suite.words_in_texts)

    @cached_property
    def _top_level(self) -> list[ast.stmt]:
        imports = (ast.Import, ast.ImportFrom)
        return [each for each in on_import(self.reference) if not isinstance(each, imports)]

    @cached_property
    def functions(self) -> frozenset[str]:
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
        return self._with_keys(node.name for node in self._top_level if isinstance(node, kinds))

    def _with_keys(self, names: Iterable[str]) -> frozenset[str]:
        """Among several files, a global is also known as `module.name`."""
        modules = self.parts if len(self.parts) > 1 else ()
        return frozenset(e for name in names for e in (name, *(f"{m}.{name}" for m in modules)))

    @cached_property
    def names(self) -> frozenset[str]:
        """What the reference defines or assigns, and the suite mentions."""
        return self._with_keys(self.words & set().union(*map(bound_names, self._top_level)))

    @cached_property
    def classes(self) -> frozenset[str]:
        """The classes among `names`, also those made as in `Point = namedtuple("Point", ...)`."""
        found = set()
        for statement in self._top_level:
            match statement:
                case ast.ClassDef(name):
                    found.add(name)
                case ast.Assign([ast.Name(name)], ast.Call(_, [ast.Constant(text), *_])):
                    found.update([name] * (text == name))
        return self.names & self._with_keys(found)

    @property
    def attributes(self) -> set[str]:
        """Those that the reference uses on any object."""
        return self.own.attributes

    @cached_property
    def interface(self) -> frozenset[str]:
        """The attributes that the suite may use on the student's objects."""
        if not _classes_in(self.reference):
            return frozenset()
        own = {*self.own.names, *self.own.words_in_texts, "name", "value"}
        return frozenset(name for name in own & self.suite.attributes if name[:1] != "_")

    @cached_property
    def changes_objects(self) -> bool:
        """Whether the reference sets an attribute of anything but `self`."""
        return "setattr" in self.own.names or bool(self.own.assigned)

    @cached_property
    def operators(self) -> frozenset[str]:
        """The special methods that a class of the reference, or of a provided module, has."""
        trees = (self.reference, *self.provided.values())
        found = {name for tree in trees for each in _classes_in(tree) for name in _members(each)}
        for first in range(0, len(ARITHMETIC), 3):  # `__add__` brings `__radd__` and `__iadd__`.
            if found.intersection(ways := ARITHMETIC[first : first + 3]):
                found.update(ways)
        if found.intersection(ORDERING):
            found.update(ORDERING)
        return frozenset(name for name in found if name.startswith("__"))

    @cached_property
    def is_script(self) -> bool:
        """Whether the reference reads input or arguments, and runs code when it is imported."""
        run = (each for each in self._top_level if not isinstance(each, DOCUMENTED))
        nodes = [node for statement in run for node in ast.walk(statement)]
        called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
        named = {last_name(node) for node in nodes}
        reads = _OF_A_SCRIPT & self.own.names
        return bool(reads & named or (reads and called & self.functions))

    @cached_property
    def runs_script(self) -> bool:
        return bool({"subprocess", "runpy", "system", "pexpect"} & self.suite.names)

    @cached_property
    def uses_files(self) -> bool:
        """Whether the reference opens files."""
        return not {*self.own.names, *self.own.dotted}.isdisjoint(_FILE_NAMES.split())

    @cached_property
    def file_names(self) -> frozenset[str]:
        """The strings in both suite and reference, among which is any file that the task sets."""
        return frozenset(self.own.texts & self.suite.texts)

    @cached_property
    def provided_state(self) -> list[str]:
        """The variables of the provided modules that the suite uses, such as `given.Node.made`."""
        paths = []
        for module, tree in self.provided.items():
            owners = [(module, tree.body)]
            owners += [(f"{module}.{each.name}", each.body) for each in _classes_in(tree)]
            for owner, body in owners:
                assignments = (
                    each for each in body if isinstance(each, (ast.Assign, ast.AnnAssign))
                )
                names = set().union(*map(bound_names, assignments))
                last = owner.rpartition(".")[2]
                paths += [f"{owner}.{n}" for n in names if f"{last}.{n}" in self.suite.dotted]
        return sorted(paths)

    @cached_property
    def leaves_its_folder(self) -> bool:
        """Whether the suite has a way to name a path above its own folder."""
        return any(map(_is_step_up, self._suite_nodes)) or any(
            _DOTS.search(each) for each in self.suite.texts
        )

    @cached_property
    def may_patch(self) -> bool:
        return bool(self.suite.assigned or _PATCHING & self.suite.names)

    @cached_property
    def sets_environment(self) -> bool:
        return bool({"environ", "setenv"} & self.words)

    @cached_property
    def listens_for_warnings(self) -> bool:
        is_fatal = {"filterwarnings", "simplefilter"} & self.words and "error" in self.words
        is_recorded = "catch_warnings" in self.words and any(
            getattr(n, "arg", "") == "record" for n in self._suite_nodes
        )
        return bool(is_fatal or is_recorded or _OF_WARNINGS & self.suite.names)

    @cached_property
    def listens_for_logs(self) -> bool:
        return bool(_OF_LOGS & self.suite.names)

    @cached_property
    def measures_process(self) -> bool:
        """Whether the suite reads its own process's CPU time or memory."""
        return bool(_MEASURING & self.suite.names)

    @cached_property
    def observed(self) -> list[str]:
        """What the suite reads of its own process, which the student's code cannot change."""
        found = [name for name, each in _READERS_OF_THE_PROCESS.items() if each & self.suite.dotted]
        return found + ["files"] * ("chdir" in self.suite.names and not self.uses_files)

    @cached_property
    def watched_imports(self) -> frozenset[str]:
        """The strings of a suite that looks into `sys.modules`, or puts a fake there."""
        is_used = "sys.modules" in self.suite.dotted | self.suite.texts
        return frozenset(self.suite.texts if is_used else ())

    def allowances(self) -> list[str]:
        """What may cross beyond values, calls and callbacks, each in a few words."""
        operators = sorted(self.operators & {*_GUARDED, "__eq__"})
        said = (
            (
                self.classes,
                f"objects of {', '.join(sorted(filter(str.isidentifier, self.classes)))}",
            ),
            (operators, f"the operators {', '.join(operators)}"),
            (self.changes_objects, "setting attributes of the suite's objects"),
            (self.uses_files, "files"),
        )
        return [words for applies, words in said if applies]


def _is_step_up(node: ast.AST) -> bool:
    """`Path(__file__).parent` is the suite's own folder. Any other step up may leave it."""
    match node:
        case ast.Attribute(_, "parents" | "pardir") | ast.Name("pardir"):
            return True
        case ast.Attribute(below, "parent") | ast.Call(
            ast.Name("dirname") | ast.Attribute(_, "dirname"), [below]
        ):
            inside = {last_name(each) for each in ast.walk(below)}
            return "__file__" not in inside or bool({"parent", "dirname"} & inside)
    return False


def _classes_in(tree: ast.Module) -> list[ast.ClassDef]:
    return [node for node in nodes_of(tree) if isinstance(node, ast.ClassDef)]


def _members(definition: ast.ClassDef) -> Iterator[str]:
    """What a class defines, and the operators that its bases and decorators bring."""
    for statement in definition.body:
        yield from bound_names(statement)
    for node in (
        n for each in definition.bases + definition.decorator_list for n in ast.walk(each)
    ):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) if name in _WITH_OPERATORS:
                yield from _GUARDED
            case ast.keyword("order", ast.Constant(True)):
                yield from ORDERING
