"""Comparing people's names and ids, which every system writes in its own way."""

import contextlib
import re
import unicodedata

_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_CODE_PAGES = ("cp850", "cp852", "cp857", "cp866", "cp737", "cp1252", "gbk", "cp932", "cp949")


def words(name: str, keep_accents: bool = False) -> list[str]:
    name = unicodedata.normalize("NFKC", name).casefold()
    if not keep_accents:
        name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name)).translate(_LETTERS)
    return [word for word in re.split(r"[\s,._/\\:*?\"<>|()-]+", re.sub("['’`]", "", name)) if word]


def spellings(name: str, keep_accents: bool) -> set[str]:
    """Two names that share one of these are the same: `Okafor, Ada`, `Ada Okafor`, `okaforada`."""
    parts = words(name, keep_accents)[:12]
    turns = {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
    return turns | {" ".join(sorted(parts))} if parts else set()


def readings(name: str) -> list[str]:
    """The name, and what it may have been. A zip need not say how its names are encoded, and
    Python then takes them to be in code page 437.
    """
    found = [name]
    for encoding in () if name.isascii() else _CODE_PAGES:
        with contextlib.suppress(UnicodeError):
            found.append(name.encode("cp437").decode(encoding))
    return list(dict.fromkeys(found))


def plain_id(id: str) -> str:
    """An id without what an LMS adds, or a spreadsheet takes away: `#004101` is `4101`."""
    id = unicodedata.normalize("NFC", id).strip().lstrip("#'").casefold()
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", id[:40])
    return number[1] if number else id


def are_different_people(one: str, other: str) -> bool:
    """Whether two full names have no word in common. A name that has changed keeps some."""
    first, second = words(one), words(other)
    return min(len(first), len(second)) > 1 and set(first).isdisjoint(second)


def is_same_name(full_name: str, in_download: str) -> bool:
    """A download may squeeze or garble a name, or put a team's name in front of it."""
    own = words(full_name)
    return any(
        spellings(full_name, False) & spellings(each, False)
        or (own and words(each)[-len(own) :] == own)
        for each in readings(in_download)
    )
