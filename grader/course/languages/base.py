"""What the rest of the grader needs of a programming language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from grader.course.languages.source import Source


@dataclass(frozen=True)
class Definition:
    """A function, method or class, as its source shows it."""

    name: str
    line: int
    stub: bool
    """Whether the body has yet to be written."""
    parameters: tuple[str, ...] | None
    """The positional ones. None for a class or a decorated function: they may take anything."""
    required: int = 0
    variadic: bool = False
    returns_value: bool = False
    written: str = ""
    """Its signature, in a language where that has types."""

    def accepts(self, count: int) -> bool:
        if self.parameters is None:
            return True
        return self.required <= count and (self.variadic or count <= len(self.parameters))

    @property
    def signature(self) -> str:
        if self.written or self.parameters is None:
            return self.written or self.name
        return f"{self.name}({', '.join(self.parameters)})"


Definitions = Mapping[str, Definition]
"""By the name that the suite knows each by."""


@dataclass(frozen=True)
class Launch:
    """A program to start in place of a Python host: a JVM."""

    command: list[str]
    readable: list[str]
    is_compiler: bool
    own_bytes: int = 256 * 2**20
    """The memory that it may take beyond its heap."""
    own_addresses: int = 2**30
    """The address space that it reserves beyond its heap."""
    own_seconds: float = 0.5
    """The CPU time that a check gets for loading and compiling classes."""


Compile = Callable[[Launch, dict[str, str]], list[Any]]
"""Has a confined compiler compile some texts, and gives its reply. Raises Stopped."""


@dataclass(frozen=True)
class Language(ABC):
    name: ClassVar[str]
    suffix: ClassVar[str]
    command: ClassVar[str]
    """What runs a file of it, in a terminal."""
    nothing: ClassVar[str]
    """What a function returns when it returns nothing."""
    exception_names: ClassVar[frozenset[str]] = frozenset()
    """Its own exceptions, besides Python's, which a report may name."""
    has_top_level: ClassVar[bool] = True
    """Whether a file runs statement by statement in its own folder, and can be traced."""

    # Reading a file, which needs no compiler.

    @abstractmethod
    def claims(self, name: str, text: str) -> bool:
        """Whether a file with this name and text is in this language."""

    @abstractmethod
    def file_name(self, python_file: str) -> str:
        """The name of the starter and the reference, given that of Python's."""

    @abstractmethod
    def read(self, source: "Source", wanted: Definitions) -> tuple["Source", Definitions]:
        """The source as it will be loaded, and what it defines. Raises Rejected."""

    @abstractmethod
    def names_defined(self, text: str) -> set[str]:
        """The functions and classes in a file, even one with a syntax error."""

    @abstractmethod
    def names_given(self, text: str, definitions: Definitions) -> set[str] | None:
        """The names that have more than a stub. None for a file without any code."""

    @abstractmethod
    def normalised(self, text: str) -> str:
        """The same for two files that do the same, as far as is easily seen."""

    @abstractmethod
    def uses(self, text: str) -> dict[str, set[str]]:
        """For each function, the names in it."""

    @abstractmethod
    def first_parameter(self, text: str, function: str) -> set[str]:
        """What a function takes first: "number", "sequence", both or neither."""

    @abstractmethod
    def files_named(self, path: str, text: str) -> Iterable[str]:
        """The paths of the other files that the file at `path` may use."""

    # Running it.

    def host(self, memory_mb: int) -> Launch | None:
        """How a host is started. None means a fork of Python."""
        return None

    def compiler(self) -> Launch | None:
        return None

    @abstractmethod
    def compile(
        self, sources: Mapping[str, "Source"], folder: str, compile: Compile, methods: list[str]
    ) -> dict[str, Any]:
        """What a host needs in its order to load. The main file is first. Raises Rejected.

        `methods` are the names that the exercise's rules are about.
        """

    def needs_newer(self, source: "Source") -> str:
        """If the file uses a library that is newer than the one here, a message that says so."""
        return ""

    # Speaking of it.

    def spell(self, code: str, wanted: Definitions) -> str:
        """A call or a value, which is written in Python, as this language would write it."""
        return code
