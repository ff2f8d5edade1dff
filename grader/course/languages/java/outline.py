"""Finds the methods and classes in a Java file with regular expressions.

This needs no JDK, and also works on a file that has syntax errors.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.course.languages.base import Definition, Definitions

_COMMENT_OR_LITERAL = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.[^\'\n]{0,5}|[^\'\\\n])\'',
    re.DOTALL,
)
_METHOD_HEADER = re.compile(
    r"(?<![\w.$])([\w$]{1,200})\s{0,200}\(([^(){};]{0,1000})\)\s{0,200}(?:throws[\w\s,.]{1,200})?\{"
)
_RETURN_TYPE = re.compile(r"([\w$>\]]+)\s*\Z")
_NOT_A_TYPE = {"new", "else", "return", "record", "public", "private", "protected", "do", "try"}
_KEYWORDS = {"if", "for", "while", "switch", "catch", "synchronized", "try"}
_STUB_BODY = re.compile(r"\s*(throw\s+new\s+UnsupportedOperationException\s*\([^()]*\)\s*;\s*)?\}")
_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+([\w$]+)")


def snake_case(name: str) -> str:
    """Convert `bestMove` to `best_move`, the name that tests use. `Calls.java` does the same."""
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def _strip_comments_and_literals(text: str) -> str:
    """Replace comments, strings and character literals with a space, keeping the line numbers."""
    return _COMMENT_OR_LITERAL.sub(lambda found: " " + "\n" * found[0].count("\n"), text)


def _headers(code: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield the regex match of each method's header, with the last word of its return type."""
    for header in _METHOD_HEADER.finditer(code):
        result = _RETURN_TYPE.search(code[max(header.start() - 80, 0) : header.start()])
        if result and result[1] not in _NOT_A_TYPE and header[1] not in _KEYWORDS:
            yield header, result[1]


def methods(text: str) -> Iterator[Definition]:
    """Yield every method in a Java file, in order, including overloads."""
    code = _strip_comments_and_literals(text)
    line = 1
    position = 0
    for header, return_type in _headers(code):
        line += code.count("\n", position, header.start())
        position = header.start()
        declared = " ".join(header[2].split())
        # Remove type arguments first, since `Map<A, B>` has a comma of its own.
        parts = re.sub(r"<[^()]*?>+(?=\s*[\w\[.])", " ", declared).split(",")
        names = tuple(found[-1] for part in parts if (found := re.findall(r"[\w$]+", part)))
        yield Definition(
            header[1],
            line,
            stub=bool(_STUB_BODY.match(code[header.end() : header.end() + 2000])),
            parameters=names,
            required=len(names),
            returns_value=return_type != "void",
            written=f"{header[1]}({declared})",
        )


def outline(text: str, wanted: Definitions | None = None) -> dict[str, Definition]:
    """Return the methods of a Java file, by their names in snake case.

    `wanted` are the methods that the exercise asks for. Of several overloads of one of them, prefer
    an overload that takes as many arguments as the exercise passes.
    """
    found: dict[str, Definition] = {}
    for method in methods(text):
        name = snake_case(method.name)
        if name not in found:
            found[name] = method
        elif wanted and name in wanted:
            count, earlier = wanted[name].required, found[name]
            if method.accepts(count) and (earlier.stub or not earlier.accepts(count)):
                found[name] = method
    return found


def uses(text: str) -> dict[str, set[str]]:
    """Return the names of the methods that each method calls. All names are in snake case."""
    code = _strip_comments_and_literals(text)
    found = [header for header, _ in _headers(code)]
    ends = [*(header.start() for header in found[1:]), len(code)]
    used: dict[str, set[str]] = {}
    for header, end in zip(found, ends, strict=False):
        names = re.findall(r"(?<![\w$])([\w$]+)\s?\(", code[header.end() : end])
        used.setdefault(snake_case(header[1]), set()).update(map(snake_case, names))
    return used


def signature(text: str) -> Definition | None:
    """Parse a declaration such as `static int f(int n)`. Return None if it is invalid."""
    found = list(methods(f"{text.rstrip('; ')} {{ return 0; }}"))
    return found[0] if len(found) == 1 else None


def declared(signatures: Iterable[str]) -> dict[str, Definition]:
    """Parse the Java method signatures under the `java` key of exercise.yaml.

    Return the methods by their names in snake case.
    """
    found = ((text.rstrip("; "), signature(text)) for text in signatures)
    return {snake_case(each.name): replace(each, written=text) for text, each in found if each}


def types_defined(text: str) -> set[str]:
    """Return the names of the classes, interfaces, enums and records that a file declares."""
    return set(_TYPE.findall(_strip_comments_and_literals(text)))


def types_named(text: str) -> list[str]:
    """Return each capitalised name in a file's code once. Any of them may be a class."""
    return list(dict.fromkeys(re.findall(r"\b[A-Z][\w$]*", _strip_comments_and_literals(text))))
