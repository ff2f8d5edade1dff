"""Sends a call's plain arguments from the judge to a host as one pickle, and never the other way.

Most calls neither change nor keep their arguments. Neither process then has to number their lists
and dictionaries, or keep their copies equal (see `shared_containers.py`). The host sees whether a
call was of that kind. If it was not, both processes number the containers afterwards, and all goes
on as if the arguments had been sent as JSON.
"""

import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from io import BytesIO
from pickle import Pickler, Unpickler
from sys import getrecursionlimit, getrefcount
from typing import Any, NoReturn

from grader.host.protocol.containers import Watched, contents_of_each

_PROTOCOL = 3
"""The last protocol that writes a set as a call of its class, which `_PlainPickler` refuses."""
_MAX_BYTES = 2**21
"""Reading a larger pickle could take a noticeable part of a host's memory."""
_MAX_RECURSION_LIMIT = 5000
"""If a test has set a higher limit, pickling a very deep value could overflow the C stack."""
_NAN = re.compile(rb"G[\x7f\xff][\xf1-\xff]")
"""The start of a pickled NaN. Its identity matters, and only `wire.Packer` takes care of that."""
_MAY_HOLD_CONTAINERS: frozenset[type] = frozenset({list, dict, tuple})


class _NotPlain(Exception):
    """Raised for a value that must be sent as JSON."""


class _PlainPickler(Pickler):
    """Pickles lists, dictionaries, tuples, strings, bytes, numbers and None, but no subclass."""

    def reducer_override(self, value: object) -> NoReturn:
        raise _NotPlain


def dump(operands: Sequence[Any]) -> str:
    """Return a request's operands as a pickle in base 64, or "" if they are to be sent as JSON."""
    if _MAY_HOLD_CONTAINERS.isdisjoint(map(type, operands)):
        return ""  # JSON is quicker for these.
    if getrecursionlimit() > _MAX_RECURSION_LIMIT:
        return ""
    file = BytesIO()
    try:
        _PlainPickler(file, _PROTOCOL).dump(tuple(operands))
    except (_NotPlain, RecursionError):
        return ""
    data = file.getvalue()
    if len(data) > _MAX_BYTES or _NAN.search(data):
        return ""
    return b2a_base64(data, newline=False).decode()


class PickledOperands:
    """A request's operands in a host, with what is needed to see what the call did to them."""

    def __init__(self, text: str) -> None:
        self.values, self._holders = _load(text)
        # A pickle lists containers in the same order in which `wire.Packer` numbers them.
        containers = [each for each in self._holders if type(each) is not tuple]
        self.watched = Watched(containers, contents_of_each(containers))
        self._references = sum(map(getrefcount, self._holders))

    def are_untouched(self) -> bool:
        """Return whether no container has changed, and nothing new refers to one."""
        is_kept = sum(map(getrefcount, self._holders)) != self._references
        return not (is_kept or self.watched.changes())


def _load(text: str) -> tuple[list[Any], list[Any]]:
    """Return the operands in a pickle, and all the lists, dictionaries and tuples inside them."""
    unpickler = Unpickler(BytesIO(a2b_base64(text)))
    operands = list(unpickler.load())
    objects = unpickler.memo.copy().values()  # type: ignore[attr-defined,unused-ignore]
    return operands, [each for each in objects if type(each) in _MAY_HOLD_CONTAINERS]
