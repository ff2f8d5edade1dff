"""Recognises code that would be valid in a newer version of Python than the one that is running.

If a file does not compile here, the syntax of each newer version is removed from it in turn. If it
then compiles, the error is not the student's fault.
"""

import ast
import re
import sys
from collections.abc import Callable

from grader.course.languages.python.parsing import parse, parse_or_empty

PythonVersion = tuple[int, int]

NEW_IN_LIBRARY: dict[PythonVersion, str] = {
    (3, 11): """tomllib.loads tomllib.load enum.StrEnum datetime.UTC math.cbrt math.exp2
        asyncio.TaskGroup asyncio.timeout operator.call contextlib.chdir typing.Self typing.Never
        typing.LiteralString typing.NotRequired typing.Required typing.assert_never""",
    (3, 12): "itertools.batched math.sumprod random.binomialvariate typing.override",
    (3, 13): "copy.replace math.fma warnings.deprecated typing.TypeIs typing.ReadOnly",
    (3, 14): """heapq.heapify_max heapq.heappush_max heapq.heappop_max heapq.heapreplace_max
        heapq.heappushpop_max""",
}
"""The names that each version added to the standard library and that students are likely to use."""
_MAX_TEXT_LENGTH = 100_000
_STRING_OR_COMMENT = re.compile(r"""#[^\n]*|(?<!\w)([a-zA-Z]{0,2})('{3}|"{3}|'|")""")
_TYPE_PARAMETERS = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])+\]"


def upgrade_message(version: PythonVersion, file: str) -> str:
    """Return the message which says that a file needs a newer Python, and what to do."""
    needed = "{}.{}".format(*version)
    here = "{}.{}".format(*sys.version_info)
    return (
        f"{file} needs Python {needed} or later, and Plygrade is running on {here}. "
        f"Install Plygrade with Python {needed} or later, and grade it again."
    )


def feature_newer_than(text: str, version: PythonVersion) -> str:
    """Describe what some code uses that an older `version` of Python lacks, or return "".

    Code that does not compile on this Python either also gets "".
    """
    try:
        tree = ast.parse(text, feature_version=version)
    except (SyntaxError, ValueError) as error:
        if not parse_or_empty(text).body:
            return ""
        return f"line {getattr(error, 'lineno', 1)} has newer syntax"
    if version < (3, 12) <= sys.version_info:
        for node in ast.walk(tree):
            if isinstance(node, ast.JoinedStr) and _f_string_needs_3_12(node, text):
                return f"the f-string at line {node.lineno} needs Python 3.12"
    needed = needed_for_library(tree, version)
    return "it uses the library of Python {}.{}".format(*needed) if needed else ""


def _f_string_needs_3_12(node: ast.JoinedStr, text: str) -> bool:
    """Return whether a field of an f-string contains a backslash, or the string's own quote."""
    quote = re.search(r"(\"\"\"|'''|.)$", ast.get_source_segment(text, node) or " ")
    fields = (each.value for each in node.values if isinstance(each, ast.FormattedValue))
    sources = [ast.get_source_segment(text, each) or "" for each in fields]
    return any("\\" in each or (quote and quote[0] in each and quote[0] != "}") for each in sources)


def needed_for_library(
    tree: ast.Module, here: PythonVersion = sys.version_info[:2]
) -> PythonVersion | None:
    """Return the Python version that has all the standard library names that a file uses.

    Return None if no version newer than `here` is known to be needed.
    """
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import))
    modules = {alias.asname or alias.name: alias.name for node in imports for alias in node.names}
    used = set()
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(module), name) if module in modules:
                used.add(f"{modules[module]}.{name}")
            case ast.ImportFrom(module, names):
                used.update(f"{module}.{alias.name}" for alias in names)
    found = [version for version, names in NEW_IN_LIBRARY.items() if used & {*names.split()}]
    return max(found) if found and max(found) > here else None


def needed_for_syntax(text: str) -> PythonVersion | None:
    """Return the newer Python version that would compile code that this Python rejects, or None."""
    if len(text) > _MAX_TEXT_LENGTH:
        return None
    for version, rewrite in _REWRITES:
        if version <= sys.version_info[:2]:
            continue
        try:
            rewritten = rewrite(text)
            if rewritten != text:
                text = rewritten  # The next rewrite builds on this one.
                parse(text)
                return version
        except (SyntaxError, IndexError, RecursionError):
            continue
    return None


def _without_3_11(text: str) -> str:
    """Rewrite `except*`, and a star in a subscript, in older syntax."""
    text = re.sub(r"(?m)^([ \t]*except)[ \t]*\*", r"\1 ", text)
    return re.sub(r"(\w\[)(\*\w+)\]", r"\1(\2,)]", text)


def _without_3_12(text: str) -> str:
    """Rewrite the syntax that is new in Python 3.12, so that an older Python can compile the code.

    This removes type parameters that have no defaults and the `{...}` fields of f-strings, and
    turns `type` statements into assignments.
    """
    parameters = _TYPE_PARAMETERS.replace(r"\n]|", r"\n=]|")
    return _without_fields(_without_generics(text, parameters), "f")


def _without_generics(text: str, parameters: str = _TYPE_PARAMETERS) -> str:
    """Remove type parameters, and turn `type` statements into plain assignments."""
    text = re.sub(rf"(?m)^([ \t]*(?:async def|def|class) +\w+) *{parameters}", r"\1", text)
    return re.sub(rf"(?m)^([ \t]*)type +(\w+) *(?:{parameters})? *=", r"\1\2 =", text)


def _without_3_14(text: str) -> str:
    """Rewrite Python 3.14's template strings and `except A, B:` in older syntax.

    Python 2's `except A, error:` is left alone.
    """
    classes = r"[\w.]+(?:, *(?:\w+\.)*[A-Z]\w+)+"
    return _without_fields(re.sub(rf"(?m)^([ \t]*except) +({classes}) *:", r"\1 (\2):", text), "t")


def _without_fields(text: str, letter: str) -> str:
    """Turn each string that has the prefix `letter` ("f" or "t") into a plain string.

    Raise SyntaxError if one of its `{...}` fields is invalid.
    """
    pieces, at = [], 0
    while found := _STRING_OR_COMMENT.search(text, at):
        end, literal = _end_of_string(text, found)
        has_letter = letter in (found[1] or "").lower()
        prefix = (found[1] or "").lower().replace(letter, "")
        own = f"{prefix}{found[2]}{literal}{found[2]}" if has_letter else text[found.start() : end]
        pieces += [text[at : found.start()], own]
        at = end
    return "".join([*pieces, text[at:]])


def _end_of_string(text: str, start: re.Match[str]) -> tuple[int, str]:
    """Find the end of the string literal or comment whose opening `start` has matched.

    Return the index after it, and the string's text without any `{...}` fields of an f-string.
    """
    at, quote, literal = start.end(), start[2], []
    has_fields = bool(quote and {"f", "t"} & {*start[1].lower()})
    while quote and not text.startswith(quote, at):
        if has_fields and text[at] in "{}" and text[at + 1] != text[at]:
            if text[at] == "}":
                raise SyntaxError("a single }")
            at = _end_of_field(text, at + 1)
            literal.append(" ")
            continue
        is_escape = text[at] == "\\" and text[at + 1] not in "{}"
        is_doubled_brace = has_fields and text[at] in "{}"
        length = 2 if is_escape or is_doubled_brace else 1
        literal.append(text[at : at + length])
        at += length
    return at + len(quote or ""), "".join(literal)


def _end_of_field(text: str, start: int) -> int:
    """Return the index after the `}` that closes an f-string's field. May raise SyntaxError."""
    at, depth = start, 0
    while depth or not (text[at] in "}:" or (text[at] == "!" and text[at + 1] != "=")):
        if inner := _STRING_OR_COMMENT.match(text, at):
            at, _ = _end_of_string(text, inner)
        else:
            if text[at] in "([{":
                depth += 1
            elif text[at] in ")]}":
                depth -= 1
            at += 1
    expression = text[start:at].rstrip().removesuffix("=")
    if not expression.strip() or (
        text[at] == "!" and not re.match(r"![rsa][:}]", text[at : at + 3])
    ):
        raise SyntaxError("not a field")
    # A nested string with fields may not parse here. Its fields were checked in the loop above.
    if not _STRING_OR_COMMENT.search(expression) or "{" not in expression:
        ast.parse(f"({expression}\n)")
    while text[at] != "}":
        at = _end_of_field(text, at + 1) if text[at] == "{" else at + 1
    return at + 1


_REWRITES: tuple[tuple[PythonVersion, Callable[[str], str]], ...] = (
    ((3, 11), _without_3_11),
    ((3, 12), _without_3_12),
    ((3, 13), _without_generics),
    ((3, 14), _without_3_14),
)
