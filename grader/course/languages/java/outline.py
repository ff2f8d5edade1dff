"""What a Java file defines, read from its text. That needs no JDK, and forgives syntax errors."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.course.languages.base import Definition, Definitions

_INERT = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.[^\'\n]{0,5}|[^\'\\\n])\'',
    re.DOTALL,
)
_HEADER = re.compile(
    r"(?<![\w.$])([\w$]{1,200})\s{0,200}\(([^(){};]{0,1000})\)\s{0,200}(?:throws[\w\s,.]{1,200})?\{"
)
_RESULT = re.compile(r"([\w$>\]]+)\s*\Z")
_NOT_A_TYPE = {"new", "else", "return", "record", "public", "private", "protected", "do", "try"}
_KEYWORDS = {"if", "for", "while", "switch", "catch", "synchronized", "try"}
_UNWRITTEN = re.compile(r"\s*(throw\s+new\s+UnsupportedOperationException\s*\([^()]*\)\s*;\s*)?\}")
_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+([\w$]+)")


def snake_case(name: str) -> str:
    """The name that the suite knows a method by. `Calls.java` does the same."""
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def code_of(text: str) -> str:
    """With comments and quotations blanked out. No line moves."""
    return _INERT.sub(lambda found: " " + "\n" * found[0].count("\n"), text)


def _headers(code: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each method's, with the last word of the type that it returns."""
    for header in _HEADER.finditer(code):
        result = _RESULT.search(code[max(header.start() - 80, 0) : header.start()])
        if result and result[1] not in _NOT_A_TYPE and header[1] not in _KEYWORDS:
            yield header, result[1]


def methods(text: str) -> Iterator[Definition]:
    code = code_of(text)
    line, counted = 1, 0
    for header, result in _headers(code):
        line, counted = line + code.count("\n", counted, header.start()), header.start()
        declared = " ".join(header[2].split())
        parts = re.sub(r"<[^()]*?>+(?=\s*[\w\[.])", " ", declared).split(",")
        names = tuple(found[-1] for part in parts if (found := re.findall(r"[\w$]+", part)))
        stub = bool(_UNWRITTEN.match(code[header.end() : header.end() + 2000]))
        written = f"{header[1]}({declared})"
        yield Definition(header[1], line, stub, names, len(names), False, result != "void", written)


def outline(text: str, due: Definitions | None = None) -> dict[str, Definition]:
    """By the suite's name for each. Of overloads, the one with the parameters that are `due`."""
    found: dict[str, Definition] = {}
    for method in methods(text):
        wanted = (due or {}).get(name := snake_case(method.name))
        known = found.get(name)
        fits = wanted and method.accepts(wanted.required)
        if known is None or (
            fits and wanted and (known.stub or not known.accepts(wanted.required))
        ):
            found[name] = method
    return found


def uses(text: str) -> dict[str, set[str]]:
    """For each method, the names that it calls. All as the suite would know them."""
    code = code_of(text)
    found = [header for header, _ in _headers(code)]
    ends = [*(header.start() for header in found[1:]), len(code)]
    used: dict[str, set[str]] = {}
    for header, end in zip(found, ends, strict=False):
        names = re.findall(r"(?<![\w$])([\w$]+)\s?\(", code[header.end() : end])
        used.setdefault(snake_case(header[1]), set()).update(map(snake_case, names))
    return used


def signature(text: str) -> Definition | None:
    """Of a declaration such as `static int negamax(int sticks)`."""
    found = list(methods(f"{text.rstrip('; ')} {{ return 0; }}"))
    return found[0] if len(found) == 1 else None


def declared(signatures: Iterable[str]) -> dict[str, Definition]:
    """The methods that an exercise's YAML asks for, by the suite's name for each."""
    found = ((text.rstrip("; "), signature(text)) for text in signatures)
    return {snake_case(each.name): replace(each, written=text) for text, each in found if each}


def types_defined(text: str) -> set[str]:
    return set(_TYPE.findall(code_of(text)))


def types_named(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\b[A-Z][\w$]*", code_of(text))))
