"""Support for submissions in Java. Their tests and examples are still written in Python.

Start with the `Java` class here. `outline.py` reads a file without a JDK, `jdk.py` finds and starts
the JDK, and `compiling.py` compiles a submission.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from grader.course.languages.base import Compile, Definitions, Language, Launch
from grader.course.languages.java import outline
from grader.course.languages.source import Source

_EXCEPTIONS = """
    StackOverflowError AssertionError NoClassDefFoundError NullPointerException ClassCastException
    ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException IndexOutOfBoundsException
    ArithmeticException IllegalArgumentException IllegalStateException NumberFormatException
    NoSuchElementException UnsupportedOperationException ConcurrentModificationException
    NegativeArraySizeException InputMismatchException EmptyStackException RuntimeException
    IOException FileNotFoundException
"""
_JAVA_FOR_PYTHON_CONSTANT = {
    "True": "true",
    "False": "false",
    "None": "null",
    "inf": "Infinity",
    "nan": "NaN",
}
_PYTHON_TOKEN = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<!\w)\([-\d, ]*\)|\w+"""
_COMPILER_MEGABYTES = 512
_MAX_TYPES = 1000


class Java(Language):
    name = "Java"
    suffix = ".java"
    command = "java"
    nothing = "null"
    exception_names = frozenset(_EXCEPTIONS.split())
    has_top_level = False

    def claims(self, name: str, text: str) -> bool:
        """Return whether a file is Java, by its suffix or else by whether it declares a class.

        The text has to be looked at because an LMS or an editor may have changed the suffix.
        """
        if re.search(r"(?i)\.(java(\.txt)?|py[w3]?|ipynb)$", name):
            return ".java" in name.lower()[-len(".java.txt") :]
        start_of_class = r"(?m)^[\w \t]{0,40}\bclass \w+[\w \t]{0,80}\s{0,20}\{"
        return bool(re.search(start_of_class, text[:100_000]))

    def file_name(self, python_file: str) -> str:
        return "Main.java"

    def read(self, source: Source, wanted: Definitions) -> tuple[Source, Definitions]:
        return source, outline.outline(source.text, wanted)

    def names_defined(self, text: str) -> set[str]:
        return set(outline.outline(text))

    def names_written(self, text: str, definitions: Definitions) -> set[str]:
        return {name for name, each in definitions.items() if not each.stub}

    def normalised(self, text: str) -> str:
        return text

    def uses(self, text: str) -> dict[str, set[str]]:
        return outline.uses(text)

    def first_parameter(self, text: str, function: str) -> set[str]:
        method = outline.outline(text).get(function)
        if method is None:
            return set()
        is_number = re.search(r"\((final )?(int|long) \w+[,)]", method.written)
        return {"number" if is_number else "sequence"}

    def files_named(self, path: str, text: str) -> Iterable[str]:
        """Return `Name.java` for each class that the code uses but does not define."""
        own = outline.types_defined(text)
        return (
            f"{name}.java" for name in outline.types_named(text)[:_MAX_TYPES] if name not in own
        )

    def host(self, memory_mb: int) -> Launch:
        from grader.course.languages.java.jdk import launch

        return launch(is_compiler=False, memory_mb=memory_mb)

    def compiler(self) -> Launch:
        from grader.course.languages.java.jdk import launch

        return launch(is_compiler=True, memory_mb=_COMPILER_MEGABYTES)

    def compile(
        self, sources: Mapping[str, Source], folder: str, compile: Compile, methods: list[str]
    ) -> dict[str, Any]:
        from grader.course.languages.java.compiling import compile_java

        main = outline.outline(next(iter(sources.values())).text).get("main")
        classes = compile_java(sources, self.compiler(), compile)
        return {"classes": classes, "main-line": main.line if main else 1}

    def spell(self, code: str, wanted: Definitions) -> str:
        def translate(found: re.Match[str]) -> str:
            text = found[0]
            if text[0] == "'" and '"' not in text:
                return f'"{text[1:-1]}"'
            if text[0] == "(":
                return f"new int[] {{{text[1:-1].rstrip(',')}}}"
            return (
                wanted[text].name if text in wanted else _JAVA_FOR_PYTHON_CONSTANT.get(text, text)
            )

        return re.sub(_PYTHON_TOKEN, translate, code)
