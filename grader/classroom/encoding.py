"""Our dataclasses as JSON, and back. All that a folder stores goes through here."""

import json
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from grader.results import Board, Picture, Sticks, Tree

T = TypeVar("T")


def to_json(value: object) -> str:
    # A student's text may hold half of a surrogate pair, which msgspec's own writer refuses.
    return json.dumps(msgspec.to_builtins(value, enc_hook=str), separators=(",", ":"))


def from_json(text: str | bytes, kind: type[T]) -> T:
    """Raises ValueError if the text is damaged, or holds something else."""
    return convert(json.loads(text), kind)


def convert(data: object, kind: type[T]) -> T:
    """The same, for JSON that has been parsed."""
    try:
        return msgspec.convert(data, kind, dec_hook=_decode)
    except (msgspec.MsgspecError, ZeroDivisionError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _decode(kind: type, data: Any) -> object:
    if kind is Picture:
        return convert(data, Tree if "root" in data else Board if "cells" in data else Sticks)
    return _fraction(str(data))


@lru_cache(maxsize=1024)
def _fraction(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    return Fraction(int(numerator), int(denominator or 1))
