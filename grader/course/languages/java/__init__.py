"""Java, as a language that submissions are in. Suites and examples are in Python all the same."""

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
_WORDS = {"True": "true", "False": "false", "None": "null", "inf": "Infinity", "nan": "NaN"}
_TOKEN = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<!\w)\([-\d, ]*\)|\w+"""
_COMPILER_MEGABYTES = 512
_MOST_TYPES = 1000


class Java(Language):
    name, suffix, command, nothing = "Java", ".java", "java", "null"
    exception_names = frozenset(_EXCEPTIONS.split())
    has_top_level = False

    def claims(self, name: str, text: str) -> bool:
        """By its name, or else by its text: an LMS or an editor may have changed the ending."""
        if re.search(r"(?i)\.(java(\.txt)?|py[w3]?|ipynb)$", name):
            return ".java" in name.lower()[-9:]
        start_of_class = r"(?m)^[\w \t]{0,40}\bclass \w+[\w \t]{0,80}\s{0,20}\{"
        return bool(re.search(start_of_class, text[:100_000]))

    def file_name(self, python_file: str) -> str:
        return "Main.java"

    def read(self, source: Source, wanted: Definitions) -> tuple[Source, Definitions]:
        return source, outline.outline(source.text, wanted)

    def names_defined(self, text: str) -> set[str]:
        return set(outline.outline(text))

    def names_given(self, text: str, definitions: Definitions) -> set[str]:
        return {name for name, each in definitions.items() if not each.stub}

    def normalised(self, text: str) -> str:
        return text

    def uses(self, text: str) -> dict[str, set[str]]:
        return outline.uses(text)

    def first_parameter(self, text: str, function: str) -> set[str]:
        if not (own := outline.outline(text).get(function)):
            return set()
        return {
            "number" if re.search(r"\((final )?(int|long) \w+[,)]", own.written) else "sequence"
        }

    def files_named(self, path: str, text: str) -> Iterable[str]:
        """As javac itself looks for a class in the file of that name."""
        own = outline.types_defined(text)
        return (
            f"{name}.java" for name in outline.types_named(text)[:_MOST_TYPES] if name not in own
        )

    def host(self, memory_mb: int) -> Launch:
        from grader.course.languages.java.jdk import launch

        return launch(False, memory_mb)

    def compiler(self) -> Launch:
        from grader.course.languages.java.jdk import launch

        return launch(True, _COMPILER_MEGABYTES)

    def compile(
        self, sources: Mapping[str, Source], folder: str, compile: Compile, methods: list[str]
    ) -> dict[str, Any]:
        from grader.course.languages.java.compiling import compile_java

        main = outline.outline(next(iter(sources.values())).text).get("main")
        classes = compile_java(sources, self.compiler(), compile)
        return {"classes": classes, "main-line": main.line if main else 1}

    def spell(self, code: str, wanted: Definitions) -> str:
        def token(found: re.Match[str]) -> str:
            text = found[0]
            if text[0] == "'" and '"' not in text:
                return f'"{text[1:-1]}"'
            if text[0] == "(":
                return f"new int[] {{{text[1:-1].rstrip(',')}}}"
            return wanted[text].name if text in wanted else _WORDS.get(text, text)

        return re.sub(_TOKEN, token, code)
