"""Recognises code that is right for a newer Python than the one that is grading it.

A file that does not compile here is rewritten without each newer construct in turn. If it then
compiles, the fault is not the student's.
"""

import ast
import re
import sys
from collections.abc import Callable

from grader.course.languages.python.parsing import parse, parse_or_empty

Version = tuple[int, int]

NEW_IN_LIBRARY: dict[Version, str] = {
    (3, 11): """tomllib.loads tomllib.load enum.StrEnum datetime.UTC math.cbrt math.exp2
        asyncio.TaskGroup asyncio.timeout operator.call contextlib.chdir typing.Self typing.Never
        typing.LiteralString typing.NotRequired typing.Required typing.assert_never""",
    (3, 12): "itertools.batched math.sumprod random.binomialvariate typing.override",
    (3, 13): "copy.replace math.fma warnings.deprecated typing.TypeIs typing.ReadOnly",
    (3, 14): """heapq.heapify_max heapq.heappush_max heapq.heappop_max heapq.heapreplace_max
        heapq.heappushpop_max""",
}
_LONGEST = 100_000
_TEXT_OR_COMMENT = re.compile(r"""#[^\n]*|(?<!\w)([a-zA-Z]{0,2})('{3}|"{3}|'|")""")
_PARAMETERS = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])+\]"


def too_old(version: Version, file: str) -> str:
    needed, here = ("{}.{}".format(*each) for each in (version, sys.version_info))
    return (
        f"{file} needs Python {needed} or later, and Plygrade is running on {here}. "
        f"Install Plygrade with Python {needed} or later, and grade it again."
    )


def newer_than(text: str, version: Version) -> str:
    """What a file that compiles here uses, and that older version lacks. Empty if nothing."""
    try:
        tree = ast.parse(text, feature_version=version)
    except (SyntaxError, ValueError) as error:
        return f"line {getattr(error, 'lineno', 1)} has newer syntax" * bool(
            parse_or_empty(text).body
        )
    for node in ast.walk(tree) if version < (3, 12) <= sys.version_info else ():
        if isinstance(node, ast.JoinedStr) and _has_free_field(node, text):
            return f"the f-string at line {node.lineno} needs Python 3.12"
    needed = needed_for_library(tree, version)
    return "it uses the library of Python {}.{}".format(*needed) if needed else ""


def _has_free_field(node: ast.JoinedStr, text: str) -> bool:
    """Before 3.12, a field could hold neither its string's own quotes nor a backslash."""
    quote = re.search(r"(\"\"\"|'''|.)$", ast.get_source_segment(text, node) or " ")
    fields = (each.value for each in node.values if isinstance(each, ast.FormattedValue))
    sources = [ast.get_source_segment(text, each) or "" for each in fields]
    return any("\\" in each or (quote and quote[0] in each and quote[0] != "}") for each in sources)


def needed_for_library(tree: ast.Module, here: Version = sys.version_info[:2]) -> Version | None:
    """The version that has the standard library's names in this file, if `here` lacks any."""
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import))
    used, modules = set(), {e.asname or e.name: e.name for node in imports for e in node.names}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(module), name) if module in modules:
                used.add(f"{modules[module]}.{name}")
            case ast.ImportFrom(module, names):
                used.update(f"{module}.{alias.name}" for alias in names)
    found = [version for version, names in NEW_IN_LIBRARY.items() if used & {*names.split()}]
    return max(found) if found and max(found) > here else None


def needed_for_syntax(text: str) -> Version | None:
    """For a file that does not compile here: the version with which it would."""
    for version, rewrite in _REWRITES if len(text) <= _LONGEST else ():
        if version > sys.version_info[:2]:
            try:
                if text != (text := rewrite(text)):
                    parse(text)
                    return version
            except (SyntaxError, IndexError, RecursionError):
                continue
    return None


def _without_3_11(text: str) -> str:
    text = re.sub(r"(?m)^([ \t]*except)[ \t]*\*", r"\1 ", text)
    return re.sub(r"(\w\[)(\*\w+)\]", r"\1(\2,)]", text)


def _without_3_12(text: str) -> str:
    """Type parameters without defaults, `type` statements, and f-strings that hold anything."""
    parameters = _PARAMETERS.replace(r"\n]|", r"\n=]|")
    return _without_fields(_without_generics(text, parameters), "f")


def _without_generics(text: str, parameters: str = _PARAMETERS) -> str:
    text = re.sub(rf"(?m)^([ \t]*(?:async def|def|class) +\w+) *{parameters}", r"\1", text)
    return re.sub(rf"(?m)^([ \t]*)type +(\w+) *(?:{parameters})? *=", r"\1\2 =", text)


def _without_3_14(text: str) -> str:
    """Template strings, and `except A, B:`. Python 2's `except A, error:` is no such thing."""
    classes = r"[\w.]+(?:, *(?:\w+\.)*[A-Z]\w+)+"
    return _without_fields(re.sub(rf"(?m)^([ \t]*except) +({classes}) *:", r"\1 (\2):", text), "t")


def _without_fields(text: str, letter: str) -> str:
    """Each f-string, or t-string, as a plain one. Raises SyntaxError for a fault in a field."""
    pieces, at = [], 0
    while found := _TEXT_OR_COMMENT.search(text, at):
        end, literal = _end_of_text(text, found)
        is_meant = letter in (found[1] or "").lower()
        prefix = (found[1] or "").lower().replace(letter, "")
        own = f"{prefix}{found[2]}{literal}{found[2]}" if is_meant else text[found.start() : end]
        pieces += [text[at : found.start()], own]
        at = end
    return "".join([*pieces, text[at:]])


def _end_of_text(text: str, start: re.Match[str]) -> tuple[int, str]:
    """Where a comment or string ends, and the string's characters outside its fields."""
    at, quote, literal = start.end(), start[2], []
    has_fields = bool(quote and {"f", "t"} & {*start[1].lower()})
    while quote and not text.startswith(quote, at):
        if has_fields and text[at] in "{}" and text[at + 1] != text[at]:
            if text[at] == "}":
                raise SyntaxError("a single }")
            at = _end_of_field(text, at + 1)
            literal.append(" ")
            continue
        is_pair = (text[at] == "\\" and text[at + 1] not in "{}") or (
            has_fields and text[at] in "{}"
        )
        literal.append(text[at : at + 1 + is_pair])
        at += 1 + is_pair
    return at + len(quote or ""), "".join(literal)


def _end_of_field(text: str, start: int) -> int:
    at, depth = start, 0
    while depth or not (text[at] in "}:" or (text[at] == "!" and text[at + 1] != "=")):
        if inner := _TEXT_OR_COMMENT.match(text, at):
            at, _ = _end_of_text(text, inner)
        else:
            depth += (text[at] in "([{") - (text[at] in ")]}")
            at += 1
    expression = text[start:at].rstrip().removesuffix("=")
    if not expression.strip() or (
        text[at] == "!" and not re.match(r"![rsa][:}]", text[at : at + 3])
    ):
        raise SyntaxError("not a field")
    if not _TEXT_OR_COMMENT.search(expression) or "{" not in expression:
        ast.parse(f"({expression}\n)")  # With a string that has fields, those were checked above.
    while text[at] != "}":
        at = _end_of_field(text, at + 1) if text[at] == "{" else at + 1
    return at + 1


_REWRITES: tuple[tuple[Version, Callable[[str], str]], ...] = (
    ((3, 11), _without_3_11),
    ((3, 12), _without_3_12),
    ((3, 13), _without_generics),
    ((3, 14), _without_3_14),
)
