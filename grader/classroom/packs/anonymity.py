"""Hides students' names, ids and email addresses in the texts that go into an anonymous pack.

Only what the marks folder knows can be hidden. A nickname, or a name in a picture or a PDF, stays.
"""

import builtins
import json
import keyword
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from itertools import groupby, permutations
from string import ascii_lowercase
from typing import Any, TypeVar

from grader.classroom.handed_in.blocks import Block, blocks_of
from grader.classroom.marks import Mark
from grader.course.submissions import file_types
from grader.course.submissions.files import File, refuse
from grader.lms.names import squeeze, words

HIDDEN = "[hidden]"
Hide = Callable[[str], str]
"""A function that returns a text without the names that it should not have."""
T = TypeVar("T")

_WORD = re.compile(r"[^\W_]+")
_CAPITALISED_PART = re.compile("[A-Z][a-z]{2,}")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b(?!\()")
_BETWEEN_NAMES = re.compile(r"[ ,._'’`-]{1,3}")
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "ae", "Ö": "oe", "Ü": "ue", "å": "aa"}
)
_PYTHONS_WORDS = {each.casefold() for each in (*dir(builtins), *keyword.kwlist)}
_MIN_OWN_LENGTH = 3
_MIN_CLASSMATES_LENGTH = 5
"""A classmate's id is hidden only from this length. A short number may be just a number."""
_MIN_LENGTH_INSIDE = 6
"""One word of a student's own name is hidden inside a longer word only from this length."""
_MIN_USERS_OF_COMMON_WORD = 4
_MAX_NAME_WORDS = 4
_OUR_OWN_FIELDS = {"exercise", "title", "status", "obstacle", "outcome", "kind", "certainty"}
_OUR_OWN_FIELDS |= {"practised", "isolation", "group", "hint", "mistake", "id", "visibility"}
_OUR_OWN_FIELDS |= {"answer_cells"}
"""The fields of a result that come from the course or from Plygrade, and never from a student."""

_folded = lru_cache(maxsize=2**16)(squeeze)


class NameHider:
    """Makes the functions that hide names, for one class."""

    def __init__(self, marks: Sequence[Mark], code_of: Callable[[Mark], Iterable[str]]) -> None:
        """Learn the names of all students, and the words that many of their programs have.

        Such a word, like `max` or `best`, says nothing about who wrote it. It stays even in the
        work of a student of that name.
        """
        self._classmates: set[str] = set()
        """Full names without spaces, and long ids. They are hidden in everybody's work."""
        users: Counter[str] = Counter()
        for mark in marks:
            self._classmates.update(_marks_of_identity(mark))
        for mark in {mark.work_id: mark for mark in marks}.values():
            users.update({_folded(w) for text in code_of(mark) for w in set(_WORD.findall(text))})
        least = max(_MIN_USERS_OF_COMMON_WORD, len(marks) // 5)
        self._common = _PYTHONS_WORDS | {word for word, count in users.items() if count >= least}
        self._classmates -= self._common

    def hider_for(self, marks: Iterable[Mark], renamed: Mapping[str, str] | None = None) -> Hide:
        """Return the function that hides names in texts that are about these marks' students.

        It hides each word of their own names, and their ids, and any classmate's full name.
        `renamed` has other texts to replace, such as the names of their files.
        """
        names = {name for mark in marks for name in (*_names_of(mark), *_ids_of(mark))}
        own = {word for mark in marks for name in _names_of(mark) for word in _name_words(name)}
        own = (own | set(map(_folded, names))) - self._common - {""}
        # These are hidden even inside a longer word, such as "s2026001" or "AdaOkaforNim".
        whole = {each for mark in marks for each in _marks_of_identity(mark)}
        whole |= {_folded(id) for mark in marks for id in _ids_of(mark) if _is_username(id, mark)}
        whole |= {word for word in own if len(word) >= _MIN_LENGTH_INSIDE}
        inside = [each for each in whole - self._common if _is_distinctive(each)]
        # These are found by search, since they have punctuation or are written without spaces.
        literals = {name for name in names if not (name.isalnum() and name.isascii())}
        literals |= {
            json.dumps(word)[1:-1]
            for name in literals
            for word in _WORD.findall(name)
            if not word.isascii()
        }
        replacements = dict.fromkeys((each for each in literals if len(each) > 1), HIDDEN)
        replacements |= renamed or {}
        longest_first = sorted(replacements, key=len, reverse=True)

        @lru_cache(maxsize=256)
        def hide(text: str) -> str:
            for old in longest_first:
                if old in text:
                    pattern = rf"(?<![A-Za-z0-9]){re.escape(old)}(?![A-Za-z0-9])"
                    text = replacements[old].join(re.split(pattern, text))
            if "@" in text:
                text = _EMAIL.sub(HIDDEN, text)
            return self._without_words(text, own, inside)

        return hide

    def _without_words(self, text: str, own: set[str], inside: Sequence[str]) -> str:
        """Return a text without classmates' names and ids, and without the words in `own`.

        A word that has any of the texts `inside` in it is hidden too.
        """
        found = list(_WORD.finditer(text))
        folded = [_folded(each[0]) for each in found]
        with_inside = {word for word in set(folded) if any(each in word for each in inside)}
        is_hidden = [False] * len(found)
        for index, word in enumerate(folded):
            if word in own and len(word) > 1:
                is_short = len(word) < _MIN_OWN_LENGTH and word.isalpha()
                is_hidden[index] = not is_short or found[index][0].istitle()
            if own & set(map(_folded, _CAPITALISED_PART.findall(found[index][0], pos=1))):
                is_hidden[index] = True
            if word in with_inside or {word, word.strip(ascii_lowercase)} & self._classmates:
                is_hidden[index] = True
            joined = f"{folded[index - 1]}{word}" if index and word.isalpha() else ""
            if joined in self._classmates or joined in own:
                gap = text[found[index - 1].end() : found[index].start()]
                if _BETWEEN_NAMES.fullmatch(gap):
                    is_hidden[index - 1] = is_hidden[index] = True
        pieces, copied_up_to = [], 0
        for each in (each for each, hides in zip(found, is_hidden, strict=True) if hides):
            pieces += [text[copied_up_to : each.start()], HIDDEN]
            copied_up_to = each.end()
        return ("".join(pieces) + text[copied_up_to:]).replace(f"{HIDDEN} {HIDDEN}", HIDDEN)


def _is_distinctive(word: str) -> bool:
    """Return whether a name is long enough not to be part of other words by chance.

    A full name in Chinese or Korean has only two or three characters.
    """
    return len(word) >= _MIN_CLASSMATES_LENGTH or not word.isascii()


def _names_of(mark: Mark) -> list[str]:
    student, sender = mark.student, mark.sender
    return [name for name in (student.name, student.team, sender.name if sender else "") if name]


def _name_words(name: str) -> set[str]:
    """Return the words of a name as its owner may type them: "Müller" also as "mueller"."""
    spellings = name, name.translate(_UMLAUTS), re.sub("['’`]", " ", name)
    return {word for each in spellings for word in words(each)}


def _is_username(id: str, mark: Mark) -> bool:
    """Return whether an id is one that an LMS gave, and not just the name of a file or folder."""
    return id in mark.student.gradebook_ids or mark.student.name not in ("", mark.student.id)


def _ids_of(mark: Mark) -> list[str]:
    student, sender = mark.student, mark.sender
    ids = [student.id, *student.gradebook_ids, *((*sender.ids, *sender.keys) if sender else ())]
    return [id for each in ids for id in (each, each.partition("@")[0]) if id]


def _marks_of_identity(mark: Mark) -> Iterator[str]:
    """Yield the words that surely mean this student, whoever's work they are in."""
    for name in _names_of(mark):
        parts = [each for each in words(name)[:_MAX_NAME_WORDS] if each.isalpha()]
        yield from map("".join, permutations(parts, 2))
    logins = {_folded(id.partition("@")[0]) for id in mark.student.gradebook_ids}
    logins -= {word for name in _names_of(mark) for word in words(name)}
    for id in map(_folded, _ids_of(mark)):
        if len(id) >= _MIN_CLASSMATES_LENGTH and (id in logins or not id.isalpha()):
            yield id


def hide_in_result(value: T, hide: Hide) -> T:
    """Return a copy of a result, or of any part of one, with names hidden in all of its texts."""
    copy: Any = value
    if isinstance(value, str):
        copy = hide(value) if value else value
    elif isinstance(value, tuple):
        copy = tuple(hide_in_result(each, hide) for each in value)
    elif is_dataclass(value) and not isinstance(value, type):
        names = (each.name for each in fields(value) if each.name not in _OUR_OWN_FIELDS)
        copy = replace(value, **{n: hide_in_result(getattr(value, n), hide) for n in names})
    result: T = copy
    return result


def hide_in_file(file: File, hide: Hide) -> bytes:
    """Return a file's contents for an anonymous pack. Raise Rejected if it must be left out.

    A notebook loses its metadata, which may name its author. Pictures and documents stay as they
    are. Any other file that cannot be read as text is left out, as it cannot be checked.
    """
    blocks = blocks_of(file)
    if any(each.cell for each in blocks):
        cells = [_cell(list(own), hide) for _, own in groupby(blocks, lambda each: each.cell)]
        return json.dumps({"cells": cells}).encode()
    if blocks and blocks[0].kind == "code":
        return "\n".join(hide(each.text) for each in blocks).encode(errors="replace")
    data = file.read(file.size)
    is_zip = file_types.is_zip(data)
    file_type = file_types.identify_zip(data) if is_zip else file_types.identify(data[:300])
    if file_type is None or file_type.is_archive:
        refuse(file.path, "cannot be read, so it is left out of an anonymous pack", "no-access")
    return data


def _cell(blocks: Sequence[Block], hide: Hide) -> dict[str, object]:
    """Return a notebook's cell, as JSON, that gives these blocks again with the names hidden."""
    typed, *saved = blocks
    outputs: list[dict[str, object]] = []
    for each in saved:
        if each.kind == "picture":
            media_type, _, data = each.text.removeprefix("data:").partition(";base64,")
            outputs.append({"data": {media_type: data}})
        else:
            outputs.append({"text": hide(each.text)})
    kind = {"code": "code", "prose": "markdown"}.get(typed.kind, "raw")
    return {"cell_type": kind, "source": hide(typed.text), "outputs": outputs}
