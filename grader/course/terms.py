"""What an exercise is about, read from its reference and suite without running either.

It decides how much may cross the boundary: only what the exercise itself needs.
"""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from grader.languages.python.outline import bound_names
from grader.languages.python.parsing import parse_or_empty
from grader.remote.proxies import ARITHMETIC, ORDERING

_FILES = re.compile(
    r"\b(open|read_text|write_text|read_bytes|pathlib|shutil|glob|listdir|os\.path|os\.walk"
    r"|sqlite3|loadtxt|genfromtxt|read_csv|to_csv)\b"
)
_ORDERED = re.compile(r"\b(order\s*=\s*True|__[lg][te]__)")
# Library classes that bring operators with them.
_WITH_OPERATORS = re.compile(r"class \w+\(.*\b(Flag|Set|MutableSet|User(List|Dict|String))\b")


@dataclass(frozen=True)
class Terms:
    reference: str
    suite: str
    provided: str
    """The modules that every submission has beside it."""

    @cached_property
    def _tree(self) -> ast.Module:
        return parse_or_empty(self.reference)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of the suite."""
        return frozenset(re.findall(r"\w+", self.suite))

    @cached_property
    def functions(self) -> frozenset[str]:
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
        return frozenset(node.name for node in self._tree.body if isinstance(node, kinds))

    @cached_property
    def names(self) -> frozenset[str]:
        """What the reference defines or assigns, and the suite mentions."""
        own = [n for n in self._tree.body if not isinstance(n, (ast.Import, ast.ImportFrom))]
        own = [n for n in own if not (isinstance(n, ast.If) and "__name__" in ast.dump(n.test))]
        return self.words & set().union(*map(bound_names, own))

    @cached_property
    def classes(self) -> frozenset[str]:
        """Also those that a call makes, as in `Point = namedtuple(...)`."""
        stated = {node.name for node in self._tree.body if isinstance(node, ast.ClassDef)}
        made = re.findall(r"(?m)^(\w+) *= *[\w.]+\(\s*['\"]\1['\"]", self.reference)
        return self.names & {*stated, *made}

    @cached_property
    def attributes(self) -> frozenset[str]:
        """Those that the reference uses on any object."""
        return frozenset(re.findall(r"\.(\w+)", self.reference))

    @cached_property
    def interface(self) -> frozenset[str]:
        """The attributes that the suite may use on the student's objects."""
        if not re.search(r"(?m)^\s*class ", self.reference):
            return frozenset()
        own = {*re.findall(r"\w+", self.reference), "name", "value"}
        return frozenset(own.intersection(re.findall(r"\.([^\W_]\w*)", self.suite)))

    @cached_property
    def changes_objects(self) -> bool:
        """Whether the reference sets an attribute of anything but `self`."""
        found = (node for node in ast.walk(self._tree) if isinstance(node, ast.Attribute))
        return any(type(n.ctx) is not ast.Load and ast.unparse(n.value) != "self" for n in found)

    @cached_property
    def operators(self) -> frozenset[str]:
        """The special methods with an operand that some class of the reference has."""
        if _WITH_OPERATORS.search(self.reference):
            return frozenset({*ARITHMETIC, *ORDERING, "__contains__"})
        found = set(re.findall(r"__\w+__", self.reference + self.provided))
        for first in range(0, len(ARITHMETIC), 3):
            if found.intersection(ways := ARITHMETIC[first : first + 3]):
                found.update(ways)
        return frozenset(found.union(ORDERING if _ORDERED.search(self.reference) else ()))

    @cached_property
    def uses_files(self) -> bool:
        nodes = ast.walk(self._tree) if _FILES.search(self.reference) else ()
        return any(_FILES.fullmatch(name) for node in nodes for name in _names_in(node))


def _names_in(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(ast.Name(owner), name):
            return [f"{owner}.{name}", *([name] if owner != "self" else [])]
        case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
            return [name]
        case ast.ImportFrom(str(name)):
            return [name]
    return []
