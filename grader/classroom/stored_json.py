"""Converts our dataclasses to JSON and back, for the records that an output folder stores."""

import json
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from grader.picture_data import Board, Picture, Sticks, Tree

T = TypeVar("T")


def to_json(value: object) -> str:
    # A student's text may hold half of a surrogate pair, which msgspec's own writer refuses.
    return json.dumps(msgspec.to_builtins(value, enc_hook=str), separators=(",", ":"))


def from_json(text: str | bytes, kind: type[T]) -> T:
    """Parse JSON as the given type. Raise ValueError if it is damaged or has another type."""
    return convert(json.loads(text), kind)


def convert(data: object, kind: type[T]) -> T:
    """Convert already parsed JSON to the given type. Raise ValueError if it does not fit."""
    try:
        return msgspec.convert(data, kind, dec_hook=_decode)
    except (msgspec.MsgspecError, ZeroDivisionError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _decode(kind: type, data: Any) -> object:
    """Build a `Picture` or a `Fraction`, which are the two types that msgspec cannot build."""
    if kind is not Picture:
        return _fraction(str(data))
    if "root" in data:
        return convert(data, Tree)
    if "cells" in data:
        return convert(data, Board)
    return convert(data, Sticks)


@lru_cache(maxsize=1024)
def _fraction(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    return Fraction(int(numerator), int(denominator or 1))
