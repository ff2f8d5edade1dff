"""Facts about an exercise that are read from the source code of its reference and its suite.

The reference is only one right program, and other right programs may look very different. So none
of these facts may change a score. Most of them only choose what the judge prepares or watches. If
that turns out to be too little, either the reference fails, or the cross-check (a second run of the
suite, in a shared host) gives other verdicts. The submission then gets no score rather than a wrong
one.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.course.languages.python.outline import bound_names, last_name
from grader.course.syntax import NODES_WITH_DOCSTRING, Syntax, joined, nodes_of
from grader.course.task_names import used_as_code
from grader.host.statements import on_import

_FILE_ACCESS_NAMES = """
    open read_text write_text read_bytes write_bytes pathlib shutil glob rglob iterdir listdir
    scandir os.path os.walk os.stat os.remove os.rename sqlite3 loadtxt genfromtxt read_csv to_csv
    fileinput linecache shelve zipfile tarfile
"""
_PATH_NAMES = {
    *("__file__", "Path", "PurePath", "getcwd", "abspath", "realpath", "getfile"),
    *("rootpath", "rootdir", "fspath", "request"),
}
_PARENT_IN_PATH = re.compile(r"(^|[/\\])\.\.($|[/\\])")
_PATCHING_NAMES = {"patch", "monkeypatch", "setattr", "delattr", "vars", "__dict__", "__builtins__"}
_WARNING_NAMES = {"warns", "recwarn", "deprecated_call", "assertWarns", "assertWarnsRegex"}
_LOGGING_NAMES = {"caplog", "assertLogs", "assertNoLogs", "addHandler"}
_MEASURING_NAMES = {"process_time", "process_time_ns", "thread_time", "getrusage", "tracemalloc"}
_NAMES_BY_PROCESS_STATE = {
    "environment": {"os.environ", "os.getenv"},
    "current folder": {"os.getcwd", "Path.cwd"},
    "recursion limit": {"sys.getrecursionlimit"},
    "threads": {"threading.active_count", "threading.enumerate"},
}
_INTERPRETER_NAMES = {
    *("weakref", "gc", "get_ident", "current_thread", "_getframe", "currentframe"),
    *("getsource", "getsourcelines"),
}
_SCRIPT_INPUT_NAMES = {"input", "stdin", "argv", "parse_args", "fileinput"}


@dataclass(frozen=True)
class CodeFacts:
    """Facts that are read from the source code of an exercise's reference and suite.

    Each fact is computed when it is first needed.
    """

    parts: Mapping[str, ast.Module]
    """The syntax tree of each file of the reference, by module name."""
    suite_trees: Sequence[ast.Module] = ()
    provided: Mapping[str, ast.Module] = field(default_factory=dict)
    """The syntax tree of each module under the `files` key of exercise.yaml, by module name."""
    doctests: Sequence[ast.Module] = ()

    @cached_property
    def reference(self) -> ast.Module:
        """All files of the reference, joined into one syntax tree."""
        return joined(self.parts.values())

    @cached_property
    def suite(self) -> Syntax:
        """The names and strings in the suite, including its doctests."""
        return Syntax.of([*self.suite_trees, *self.doctests])

    @property
    def _suite_nodes(self) -> Iterator[ast.AST]:
        return (node for tree in self.suite_trees for node in nodes_of(tree))

    @cached_property
    def reference_syntax(self) -> Syntax:
        """The names and strings in the reference."""
        return Syntax.of([self.reference])

    @cached_property
    def words(self) -> frozenset[str]:
        """All names in the suite, including those in strings, as in `patch("random.choice")`.

        The judge uses them to choose which of its own state, such as environment variables, it
        watches for changes and passes on to the host. An extra name costs only time.
        """
        return frozenset(self.suite.names | self.suite.names_in_texts)

    @cached_property
    def _top_level(self) -> list[ast.stmt]:
        """The statements of the reference that run when it is imported, except its imports."""
        imports = (ast.Import, ast.ImportFrom)
        return [each for each in on_import(self.reference) if not isinstance(each, imports)]

    @cached_property
    def functions(self) -> frozenset[str]:
        """The names of the reference's top-level functions.

        The judge fetches these names from the host only when a test uses them, and fetches other
        globals in advance. In both cases the test gets whatever the student has defined.
        """
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
        return self._with_qualified_names(
            node.name for node in self._top_level if isinstance(node, kinds)
        )

    def _with_qualified_names(self, names: Iterable[str]) -> frozenset[str]:
        """Return the names, plus each `module.name` if the student edits several modules."""
        modules = self.parts if len(self.parts) > 1 else ()
        plain = frozenset(names)
        return plain | {f"{module}.{name}" for module in modules for name in plain}

    @cached_property
    def names(self) -> frozenset[str]:
        """The global names of the reference that a test imports or uses as code."""
        defined = set().union(*map(bound_names, self._top_level))
        return self._with_qualified_names(
            defined & used_as_code(self.suite_trees, self.parts, self.doctests)
        )

    @cached_property
    def classes(self) -> frozenset[str]:
        """The names of the reference's classes that tests use, including any `namedtuple`.

        An instance of one stays in the host and the test gets a proxy for it, even if it is a tuple
        or a list. However such an object reaches a test, the suite is also run in a shared host, to
        confirm the verdicts.
        """
        found = set()
        for statement in self._top_level:
            match statement:
                case ast.ClassDef(name):
                    found.add(name)
                case ast.Assign([ast.Name(name)], ast.Call(_, [ast.Constant(text), *_])):
                    if text == name:
                        found.add(name)
        return self.names & self._with_qualified_names(found)

    @cached_property
    def has_classes(self) -> bool:
        """Whether the reference defines any class."""
        return bool(self.classes or _classes_in(self.reference))

    @cached_property
    def interface(self) -> frozenset[str]:
        """The public attributes that the suite may use on the student's objects.

        If a student's subclass of `list` adds one of these, a test gets a proxy for its instances.
        Otherwise the test gets a plain list. In both cases the suite is also run in a shared host,
        to confirm the verdicts.
        """
        if not self.has_classes:
            return frozenset()
        # A namedtuple's fields may be given in one string, as in "x, y".
        fields = " ".join(self.reference_syntax.texts).replace(",", " ").split()
        possible = {*self.reference_syntax.names, *fields, "name", "value"}
        return frozenset(name for name in possible & self.suite.attributes if name[:1] != "_")

    @cached_property
    def is_script(self) -> bool:
        """Whether the reference reads standard input or command-line arguments when imported.

        If so, importing a submission works exactly as in Python, so a test gets the verdict that
        plain pytest would give. If not, a host skips any top-level statement of the submission that
        fails, and goes on with the next one.
        """
        run = (each for each in self._top_level if not isinstance(each, NODES_WITH_DOCSTRING))
        nodes = [node for statement in run for node in ast.walk(statement)]
        called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
        named = {last_name(node) for node in nodes}
        reads = _SCRIPT_INPUT_NAMES & self.reference_syntax.names
        return bool(reads & named or (reads and called & self.functions))

    @cached_property
    def runs_script(self) -> bool:
        """Whether the suite seems to run the submission as a script, for example in a subprocess.

        If so, and the tests name no function, `grade new` accepts that, and students are not told
        to write any function. No verdict depends on this.
        """
        return bool({"subprocess", "runpy", "system", "pexpect"} & self.suite.names)

    @cached_property
    def uses_files(self) -> bool:
        """Whether the reference, or a module that is provided with it, seems to open files.

        The provided modules are those under the `files` key of exercise.yaml. If any seems to,
        files are shared between the judge and the host. If none does, and the suite makes files, a
        program that loses points is also tested in a shared host, to confirm the verdicts.
        """
        code = Syntax.of([self.reference, *self.provided.values()])
        return not {*code.names, *code.dotted}.isdisjoint(_FILE_ACCESS_NAMES.split())

    @cached_property
    def file_names(self) -> frozenset[str]:
        """The strings that occur in both the suite and the reference. Some may be file names.

        A file with such a name is copied between the judge and the host. The suite is then also run
        in a shared host, to confirm the verdicts.
        """
        return frozenset(self.reference_syntax.texts & self.suite.texts)

    @cached_property
    def provided_state(self) -> list[str]:
        """The variables of provided modules that the suite uses, such as `given.Node.made`.

        The provided modules are those under the `files` key of exercise.yaml. The judge and the
        host each have their own copy, so if a submission changes such a variable, it gets no score.
        Grading it in a shared host instead is no remedy, because a submission could forge the value
        there.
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
                for name in names:
                    if f"{last}.{name}" in self.suite.dotted:
                        paths.append(f"{owner}.{name}")
        return sorted(paths)

    @cached_property
    def leaves_its_folder(self) -> bool:
        """Whether the suite may use a path outside its own folder.

        If so, it runs in a copy of the whole course, and the judge observes which files it opens.
        An unnecessary copy costs only time. If a necessary copy is missing, the reference fails.
        """
        has_paths = not _PATH_NAMES.isdisjoint(self.suite.names)
        if has_paths and any(map(_is_step_up, self._suite_nodes)):
            return True
        return any(_PARENT_IN_PATH.search(each) for each in self.suite.texts)

    # Each fact below makes the judge watch for something that may work differently because the
    # tests and the submission are in separate processes. What it sees can withhold a score, but
    # never changes one.

    @cached_property
    def may_patch(self) -> bool:
        """Whether the suite may replace an attribute, for example with `patch` or `monkeypatch`."""
        return bool(self.suite.assigned or _PATCHING_NAMES & self.suite.names)

    @cached_property
    def looks_at_interpreter(self) -> bool:
        """Whether the suite inspects frames, threads, source code or garbage collection."""
        return bool(_INTERPRETER_NAMES & self.suite.names)

    @cached_property
    def listens_for_warnings(self) -> bool:
        """Whether the suite records warnings, or turns them into errors."""
        has_error = any(text.partition(":")[0] == "error" for text in self.suite.texts)
        is_fatal = has_error and {"filterwarnings", "simplefilter"} & self.words
        is_recorded = "catch_warnings" in self.words and any(
            getattr(node, "arg", "") == "record" for node in self._suite_nodes
        )
        return bool(is_fatal or is_recorded or _WARNING_NAMES & self.suite.names)

    @cached_property
    def listens_for_logs(self) -> bool:
        """Whether the suite captures log records."""
        return bool(_LOGGING_NAMES & self.suite.names)

    @cached_property
    def measures_process(self) -> bool:
        """Whether the suite reads its own process's CPU time or memory."""
        return bool(_MEASURING_NAMES & self.suite.names)

    @cached_property
    def observed(self) -> list[str]:
        """The kinds of process state that the suite reads, such as "environment" or "threads".

        The student's code runs in another process, so it cannot change what the suite reads.
        """
        found = [name for name, each in _NAMES_BY_PROCESS_STATE.items() if each & self.suite.dotted]
        if "chdir" in self.suite.names and not self.uses_files:
            found.append("files")
        return found

    @cached_property
    def watched_imports(self) -> frozenset[str]:
        """The suite's strings, as possible module names, if it uses `sys.modules`. Otherwise empty.

        Such a suite may check whether a module was imported, or replace one with a fake.
        """
        is_used = "sys.modules" in self.suite.dotted | self.suite.texts
        return frozenset(self.suite.texts if is_used else ())


def _is_step_up(node: ast.AST) -> bool:
    """Return whether a node takes a path's parent in a way that may leave the suite's folder.

    `Path(__file__).parent` does not count, because that is the suite's own folder.
    """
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
