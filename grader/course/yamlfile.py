"""Reads a YAML file into dataclasses. Every error names the file, the line and the fix.

This works on YAML's nodes, and the type of each field decides how its text is read. So `title: no`
is the title "no", `points: 010` is ten, and a repeated key is an error. `yaml.safe_load` would
return False, eight, and the last value of the key.
"""

import contextlib
import dataclasses
import re
import textwrap
import types
import typing
from fractions import Fraction
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

import yaml

from grader.course import yaml_limits
from grader.course.calls import Call, literal
from grader.course.model import Lines, Value
from grader.decoding import decode
from grader.errors import InvalidValue, UsageError, suggest, unreadable_error

T = TypeVar("T")

_MAX_BYTES = 2**20
_NULL = "tag:yaml.org,2002:null"
_NUMBER = re.compile(r"[-+]?(\d{1,12}(\.\d{0,12}|/[1-9]\d{0,11})?|\.\d{1,12})", re.ASCII)
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_QUOTE_IT = 'If the text holds ": " or starts with a symbol, put it in quotes.'
# PyYAML's errors have no codes, so each key is a phrase to look for in its message.
_SYNTAX_FIXES = {
    r"'\t'": "YAML does not allow tabs here. Indent with spaces.",
    "mapping values": f"Check this line's indentation. {_QUOTE_IT}",
    "expected ':'": 'Write "key: value", with a space after the colon, or indent this line.',
    "quoted scalar": "Close the quotation, or put the text in single quotes.",
    "flow": "Close the bracket, or put the text in quotes.",
}


def read(path: Path, kind: type[T], newest: int) -> T:
    """Read a YAML file into the dataclass `kind`. Raise UsageError if the file is invalid.

    `newest` is the highest value of the file's `format` key that this release can read.
    """
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise unreadable_error(path, error) from error
    return parse(data, str(path), kind, newest)


def parse(data: bytes, name: str, kind: type[T], newest: int) -> T:
    """Parse a YAML file's bytes into the dataclass `kind`. Raise UsageError if they are invalid.

    `name` is the file's name in error messages. `newest` is the highest value of the file's
    `format` key that this release can read.
    """
    reader = _Reader(name)
    root = reader.compose(data)
    reader.check_format(root, newest)
    value: T = reader.convert(root, kind, "the file")
    return value


def _documents(text: str) -> list[yaml.Node]:
    """Parse YAML into nodes, and return the root node of each document.

    libyaml is tried first, because it is ten times faster. If it finds an error, the pure Python
    parser is run too, because its messages are better.
    """

    def compose_with(loader: Any) -> list[yaml.Node]:
        yaml_limits.check(text, loader)
        return list(yaml.compose_all(text, loader))

    if hasattr(yaml, "CSafeLoader"):
        with contextlib.suppress(yaml.YAMLError, UnicodeError):
            return compose_with(yaml.CSafeLoader)
    return compose_with(yaml.SafeLoader)


class _Reader:
    """Converts the nodes of one YAML file, and reports errors with that file's name."""

    def __init__(self, path: str) -> None:
        self._path = path

    def fail(self, where: yaml.Node | int, message: str) -> NoReturn:
        """Raise UsageError with the message, the file's name, and the line that `where` gives."""
        line = where if isinstance(where, int) else where.start_mark.line + 1
        raise UsageError(f"{self._path}:{line}: {message}")

    def compose(self, data: bytes) -> yaml.Node:
        """Parse the file and return its root node. An empty file gives an empty mapping."""
        if len(data) > _MAX_BYTES:
            self.fail(1, "the file is over 1 MB. Move large data into a file of its own.")
        text = decode(data).text
        if space := re.search(r"^ *(?:-|\w+:)?\xa0", text, re.MULTILINE):
            line = text.count("\n", 0, space.start()) + 1
            self.fail(line, "this line has a no-break space. Retype its spaces.")
        # Tabs after a value are invisible and mean nothing, but PyYAML rejects them.
        text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
        try:
            documents = [node for node in _documents(text) if node.value]
        except yaml_limits.PastLimit as error:
            self.fail(error.line, str(error))
        except yaml.MarkedYAMLError as error:
            self._syntax_error(error)
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            self.fail(line, "this line has a control character. Save the file as plain text.")
        except (ValueError, OverflowError):
            self.fail(1, "a \\U escape names no character. Put that text in single quotes.")
        if len(documents) > 1:
            self.fail(documents[1], 'a second document starts here. Remove the "---" above it.')
        return documents[0] if documents else cast(yaml.Node, yaml.compose("{}", yaml.SafeLoader))

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> NoReturn:
        parser_message = f"{error.context} {error.problem}"
        clue = next((clue for clue in _SYNTAX_FIXES if clue in parser_message), "")
        fix = _SYNTAX_FIXES.get(clue, f"Check the indentation. {_QUOTE_IT}")
        # The parser notices an unclosed quote or bracket only later. Report where it starts.
        left_open = clue in ("expected ':'", "quoted scalar", "flow")
        mark = error.context_mark if left_open and error.context_mark else error.problem_mark
        self.fail(mark.line + 1 if mark else 1, f"not valid YAML ({error.problem}). {fix}")

    def check_format(self, root: yaml.Node, newest: int) -> None:
        """Raise UsageError if the file's `format` key has a version that this release cannot read.

        Call this before converting the file. Otherwise a newer format would be reported as unknown
        keys.
        """
        if isinstance(root, yaml.MappingNode):
            for key, node in root.value:
                is_format = isinstance(key, yaml.ScalarNode) and key.value.lower() == "format"
                if is_format and not 1 <= self.convert(node, int, '"format"') <= newest:
                    self.fail(
                        node,
                        f"this is format {node.value}, and this Plygrade reads up to format "
                        f"{newest}. Upgrade Plygrade, or correct the number.",
                    )

    def convert(self, node: yaml.Node, kind: Any, name: str) -> Any:
        """Convert a node to a value of the type `kind`. `name` is what error messages call it."""
        if isinstance(kind, types.UnionType):
            kind = typing.get_args(kind)[0]  # The type is `X | None`, and None means "not given".
        if kind is Value:
            return Value(self._value(node, name))
        if typing.get_origin(kind) is tuple:
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            item_kind = typing.get_args(kind)[0]
            return tuple(self.convert(item, item_kind, f"an entry of {name}") for item in items)
        if kind is not Call and dataclasses.is_dataclass(kind):
            return self._dataclass(node, kind, name)
        if not isinstance(node, yaml.ScalarNode):
            self.fail(node, f"{name} must be a single value. {_QUOTE_IT}")
        return self._scalar(node, kind, name)

    def _scalar(self, node: yaml.ScalarNode, kind: Any, name: str) -> Any:
        text = node.value.strip()
        if kind is str:
            return text
        if kind is Lines:
            return textwrap.dedent(node.value).lstrip("\n").rstrip()
        if typing.get_origin(kind) is typing.Literal:
            words = {word.lower(): word for word in typing.get_args(kind)}
            if text.lower() not in words:
                self.fail(node, f'{name} cannot be "{text}". {suggest(text, words.values())}')
            return words[text.lower()]
        if kind is bool:
            if text.lower() not in ("true", "false", "yes", "no"):
                self.fail(node, f'{name} must be true or false, not "{text}".')
            return text.lower() in ("true", "yes")
        if kind is Call:
            try:
                return Call.parse(text)
            except ValueError:
                self.fail(
                    node, f"{name} must be a call with plain values, such as f([1, 2], True)."
                )
        if not _NUMBER.fullmatch(text):
            self.fail(node, f'{name} must be a number, such as 2 or 2.5, not "{text}".')
        number = Fraction(text)
        if kind is int and number.denominator != 1:
            self.fail(node, f'{name} must be a whole number, not "{text}".')
        return kind(number)

    def _dataclass(self, node: yaml.Node, kind: Any, name: str) -> Any:
        known = {field.name: field for field in dataclasses.fields(kind)}
        if not isinstance(node, yaml.MappingNode):
            first = next(iter(known))
            self.fail(node, f'{name} must hold "key: value" lines, such as "{first}: ...".')
        keys: dict[str, yaml.Node] = {}
        values = {}
        for key, child in self._pairs(node):
            if (word := key.value.lower()) not in known:
                self.fail(key, f'unknown key "{key.value}". {suggest(key.value, known)}')
            if word in keys:
                self._fail_repeated(key, keys[word])
            keys[word] = key
            # A key with no value gets its default, except where None is itself a possible value.
            is_blank = child.tag == _NULL and not child.value
            if not is_blank or known[word].type == Value | None:
                values[word] = self.convert(child, known[word].type, f'"{word}"')
        for field in known.values():
            if field.default is dataclasses.MISSING and field.name not in values:
                where = keys.get(field.name, node)
                self.fail(where, f'"{field.name}" is missing. Add "{field.name}: ...".')
        try:
            return kind(**values)
        except InvalidValue as invalid:
            self.fail(keys.get(invalid.key, node), str(invalid))

    def _pairs(self, node: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
        """Return a mapping's keys and values, after `<<` merges. A repeated key is an error."""
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self.fail(key, "a key must be a single word.")
            if key.value == "<<" and isinstance(child, yaml.MappingNode):
                merged = {pair[0].value: pair for pair in self._pairs(child)}
            elif key.value in own:
                self._fail_repeated(key, own[key.value][0])
            else:
                own[key.value] = key, child
        return list((merged | own).values())

    def _fail_repeated(self, key: yaml.Node, first: yaml.Node) -> NoReturn:
        line = first.start_mark.line + 1
        self.fail(key, f'"{key.value}" is already given on line {line}. Keep only one.')

    def _value(self, node: yaml.Node, name: str) -> Any:
        """Convert a node that may hold any plain value, such as an example's `returns`.

        Quoted text is a string. Unquoted text is read as a Python literal if it is one.
        """
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, Value, name).data for item in node.value]
        if isinstance(node, yaml.MappingNode):
            try:
                return {
                    self._value(key, name): self.convert(child, Value, name).data
                    for key, child in self._pairs(node)
                }
            except TypeError:
                self.fail(node, f"{name} has a key that a Python dictionary cannot have.")
        if node.style:  # type: ignore[attr-defined]
            return node.value
        if node.value.lower() in _CONSTANTS:
            return _CONSTANTS[node.value.lower()]
        if node.value.count("(") != node.value.count(")"):
            self.fail(node, "inside [ ], YAML splits a tuple at its commas. Put each on a - line.")
        try:
            return literal(node.value)
        except ValueError:
            return node.value
