"""What is read from the syntax of an exercise's reference and suite.

Syntax shows how one right program is written, and nothing about the others. So each fact here says
why it cannot change a score. Most only choose what the judge prepares or watches. If that falls
short, the reference fails or the cross-check finds a difference, and then there is no score.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.course.languages.python.outline import bound_names, last_name
from grader.course.syntax import DOCUMENTED, Syntax, joined, nodes_of
from grader.course.task_names import used_as_code
from grader.host.statements import on_import

_FILE_NAMES = """open read_text write_text read_bytes write_bytes pathlib shutil glob rglob iterdir
    listdir scandir os.path os.walk os.stat os.remove os.rename sqlite3 loadtxt genfromtxt read_csv
    to_csv fileinput linecache shelve zipfile tarfile"""
_SOURCES_OF_PATHS = {
    *("__file__", "Path", "PurePath", "getcwd", "abspath", "realpath", "getfile"),
    *("rootpath", "rootdir", "fspath", "request"),
}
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
_OF_THE_INTERPRETER = {
    *("weakref", "gc", "get_ident", "current_thread", "_getframe", "currentframe"),
    *("getsource", "getsourcelines"),
}
_OF_A_SCRIPT = {"input", "stdin", "argv", "parse_args", "fileinput"}


@dataclass(frozen=True)
class Terms:
    parts: Mapping[str, ast.Module]
    """The reference's files, by the names that import them."""
    suite_trees: Sequence[ast.Module] = ()
    provided: Mapping[str, ast.Module] = field(default_factory=dict)
    """The modules that every submission has beside it, by name."""
    doctests: Sequence[ast.Module] = ()

    @cached_property
    def reference(self) -> ast.Module:
        return joined(self.parts.values())

    @cached_property
    def suite(self) -> Syntax:
        return Syntax.of([*self.suite_trees, *self.doctests])

    @property
    def _suite_nodes(self) -> Iterator[ast.AST]:
        return (node for tree in self.suite_trees for node in nodes_of(tree))

    @cached_property
    def own(self) -> Syntax:
        return Syntax.of([self.reference])

    @cached_property
    def words(self) -> frozenset[str]:
        """The suite's names, with those in strings such as `patch("random.choice")`.

        They choose what the judge watches and passes on. A word too many only costs time.
        """
        return frozenset(self.suite.names | self.suite.names_in_texts)

    @cached_property
    def _top_level(self) -> list[ast.stmt]:
        imports = (ast.Import, ast.ImportFrom)
        return [each for each in on_import(self.reference) if not isinstance(each, imports)]

    @cached_property
    def functions(self) -> frozenset[str]:
        """These are fetched only when a test uses them, and other globals beforehand.

        Either way the test gets what the student has defined, whatever kind of thing that is.
        """
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
        return self._with_keys(node.name for node in self._top_level if isinstance(node, kinds))

    def _with_keys(self, names: Iterable[str]) -> frozenset[str]:
        """Among several files, a global is also known as `module.name`."""
        modules = self.parts if len(self.parts) > 1 else ()
        return frozenset(e for name in names for e in (name, *(f"{m}.{name}" for m in modules)))

    @cached_property
    def names(self) -> frozenset[str]:
        """The reference's globals that a test imports or uses as code: the task's names."""
        defined = set().union(*map(bound_names, self._top_level))
        return self._with_keys(defined & used_as_code(self.suite_trees, self.parts, self.doctests))

    @cached_property
    def classes(self) -> frozenset[str]:
        """The classes among `names`, also those made as in `Point = namedtuple("Point", ...)`.

        Their objects cross by handle, even if they are tuples or lists. The cross-check follows
        whichever way such an object crosses.
        """
        found = set()
        for statement in self._top_level:
            match statement:
                case ast.ClassDef(name):
                    found.add(name)
                case ast.Assign([ast.Name(name)], ast.Call(_, [ast.Constant(text), *_])):
                    found.update([name] * (text == name))
        return self.names & self._with_keys(found)

    @cached_property
    def has_classes(self) -> bool:
        return bool(self.classes or _classes_in(self.reference))

    @cached_property
    def interface(self) -> frozenset[str]:
        """The attributes that the suite may use on the student's objects.

        A subclass of a list that adds one crosses by handle, and any other as a plain list. The
        cross-check follows either way.
        """
        if not self.has_classes:
            return frozenset()
        fields = {word for text in self.own.texts for word in text.replace(",", " ").split()}
        own = {*self.own.names, *fields, "name", "value"}
        return frozenset(name for name in own & self.suite.attributes if name[:1] != "_")

    @cached_property
    def is_script(self) -> bool:
        """Whether the reference reads input or arguments, and runs code when it is imported.

        If so, a test that imports the submission gets Python's own behaviour, and so plain
        pytest's verdict. If not, the documented rule forgives a stray statement.
        """
        run = (each for each in self._top_level if not isinstance(each, DOCUMENTED))
        nodes = [node for statement in run for node in ast.walk(statement)]
        called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
        named = {last_name(node) for node in nodes}
        reads = _OF_A_SCRIPT & self.own.names
        return bool(reads & named or (reads and called & self.functions))

    @cached_property
    def runs_script(self) -> bool:
        """If so, `grade new` and the messages expect no functions. No verdict depends on it."""
        return bool({"subprocess", "runpy", "system", "pexpect"} & self.suite.names)

    @cached_property
    def uses_files(self) -> bool:
        """Whether the reference, or a module in `files`, opens files. They are then shared.

        If they are not, a program that loses points in a suite that makes files is cross-checked.
        """
        code = Syntax.of([self.reference, *self.provided.values()])
        return not {*code.names, *code.dotted}.isdisjoint(_FILE_NAMES.split())

    @cached_property
    def file_names(self) -> frozenset[str]:
        """The strings in both suite and reference, among which is any file that the task sets.

        Such a file is copied between judge and host, and the cross-check follows.
        """
        return frozenset(self.own.texts & self.suite.texts)

    @cached_property
    def provided_state(self) -> list[str]:
        """The variables of the provided modules that the suite uses, such as `given.Node.made`.

        If one changes there is no score. A shared host could not stand in for this, since its
        count can be forged.
        """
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
        """Whether the suite may name a path above its own folder.

        It then runs in a copy of the whole course. What it opens there is observed, so a needless
        copy only costs time. Without a copy that it needs, the reference fails.
        """
        has_paths = not _SOURCES_OF_PATHS.isdisjoint(self.suite.names)
        if has_paths and any(map(_is_step_up, self._suite_nodes)):
            return True
        return any(_DOTS.search(each) for each in self.suite.texts)

    # The rest turn on detectors. A detector can withhold a score, and never changes one.

    @cached_property
    def may_patch(self) -> bool:
        return bool(self.suite.assigned or _PATCHING & self.suite.names)

    @cached_property
    def looks_at_interpreter(self) -> bool:
        """Whether the suite asks about frames, threads, source code or garbage collection."""
        return bool(_OF_THE_INTERPRETER & self.suite.names)

    @cached_property
    def listens_for_warnings(self) -> bool:
        has_error = any(text.partition(":")[0] == "error" for text in self.suite.texts)
        is_fatal = has_error and {"filterwarnings", "simplefilter"} & self.words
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
