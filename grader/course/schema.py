"""Generates the JSON Schema of `exercise.yaml` from the dataclasses in `model.py`."""

import ast
import dataclasses
import inspect
import json
import types
import typing
from fractions import Fraction
from itertools import pairwise
from typing import Any

from grader.course.calls import Call
from grader.course.model import Lines, Spec, Value

NAME = "exercise.schema.json"
# `yamlfile.py` accepts any single value as text, and a number as a fraction or in quotes too.
_NUMBER = {"type": ["number", "string"], "pattern": r"^[-+]?(\d+(\.\d*|/\d+)?|\.\d+)$"}
_SCALARS: dict[Any, dict[str, Any]] = {
    str: {"type": ["string", "number", "boolean"]},
    Lines: {"type": ["string", "number", "boolean"]},
    bool: {"enum": [True, False, "yes", "no"]},
    int: {"type": ["integer", "string"], "pattern": r"^[-+]?\d+$"},
    float: _NUMBER,
    Fraction: _NUMBER,
    Call: {"type": "string", "pattern": r"^\s*\w+\s*\("},
    Value: {},
}


def schema_text() -> str:
    """Return the text of `exercise.schema.json`."""
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A Plygrade exercise"}
    return json.dumps(head | _schema(Spec), indent=2) + "\n"


def _schema(kind: Any) -> dict[str, Any]:
    """Return the JSON Schema for the values of one Python type."""
    if isinstance(kind, types.UnionType):
        kind = typing.get_args(kind)[0]
    if kind in _SCALARS:
        return dict(_SCALARS[kind])
    if typing.get_origin(kind) is typing.Literal:
        return {"enum": list(typing.get_args(kind))}
    if typing.get_origin(kind) is tuple:  # A list of one may be written without the list.
        item = _schema(typing.get_args(kind)[0])
        return {"anyOf": [{"type": "array", "items": item}, item]}
    fields, descriptions = dataclasses.fields(kind), _descriptions(kind)
    return {
        "type": "object",
        "properties": {field.name: _property(field, descriptions[field.name]) for field in fields},
        "required": [field.name for field in fields if field.default is dataclasses.MISSING],
        "additionalProperties": False,
    }


def _property(field: dataclasses.Field[Any], description: str) -> dict[str, Any]:
    """Return the JSON Schema for one key of exercise.yaml, with its description and its default."""
    schema = _schema(field.type)
    if field.default is not dataclasses.MISSING and schema:  # A key left blank has its default.
        schema = {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
    default = int(field.default) if type(field.default) is Fraction else field.default
    if default and type(default) in (int, float, str):
        return {"description": description, "default": default, **schema}
    return {"description": description, **schema}


def _descriptions(kind: type) -> dict[str, str]:
    """Return the docstring of each field of a dataclass, read from the class's source code."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    descriptions = {}
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                descriptions[name] = text
    return descriptions
