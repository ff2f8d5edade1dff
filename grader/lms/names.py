"""Compares people's names and ids, which every LMS writes in its own way."""

import contextlib
import re
import unicodedata

_UNACCENTED_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_CODE_PAGES = ("cp850", "cp852", "cp857", "cp866", "cp737", "cp1252", "gbk", "cp932", "cp949")
_MAX_WORDS = 12
_MAX_ID_DIGITS = 40


def words(name: str, keep_accents: bool = False) -> list[str]:
    """Split a name into lower-case words, without punctuation and by default without accents."""
    name = unicodedata.normalize("NFKC", name).casefold()
    if not keep_accents:
        name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
        name = name.translate(_UNACCENTED_LETTERS)
    name = re.sub("['’`]", "", name)
    return [word for word in re.split(r"[\s,._/\\:*?\"<>|()-]+", name) if word]


def squeeze(name: str) -> str:
    """Return a name in lower case, without spaces, punctuation or accents."""
    return "".join(words(name))


def spellings(name: str, keep_accents: bool) -> set[str]:
    """Return lookup keys for a name. Two names that share a key are treated as the same name.

    For example, `Okafor, Ada`, `Ada Okafor` and `okaforada` all share a key.
    """
    parts = words(name, keep_accents)[:_MAX_WORDS]
    if not parts:
        return set()
    rotations = {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
    return rotations | {" ".join(sorted(parts))}


def possible_decodings(name: str) -> list[str]:
    """Return a name from a zip, followed by what it would be in other common encodings.

    A zip need not say how its names are encoded. Python then assumes code page 437, which garbles
    names that were written in another one.
    """
    if name.isascii():
        return [name]
    found = [name]
    for encoding in _CODE_PAGES:
        with contextlib.suppress(UnicodeError):
            found.append(name.encode("cp437").decode(encoding))
    return list(dict.fromkeys(found))


def normalise_id(id: str) -> str:
    """Normalise an id, so that it compares equal after an LMS or a spreadsheet has reformatted it.

    For example, `#004101` and `4101.0` both become `4101`. Letters become lower case.
    """
    id = unicodedata.normalize("NFC", id).strip().lstrip("#'").casefold()
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", id[:_MAX_ID_DIGITS])
    return number[1] if number else id


def are_different_people(one: str, other: str) -> bool:
    """Return whether two names, each of at least two words, have no word in common.

    A person who changes their name usually keeps a part of it.
    """
    first, second = words(one), words(other)
    return min(len(first), len(second)) > 1 and set(first).isdisjoint(second)


def is_same_name(full_name: str, in_download: str) -> bool:
    """Return whether a name from a download is the same as a full name from a gradebook.

    The download may have removed the spaces, garbled the encoding, or put a team's name in front.
    """
    own_words = words(full_name)
    own_spellings = spellings(full_name, keep_accents=False)
    for name in possible_decodings(in_download):
        if own_spellings & spellings(name, keep_accents=False):
            return True
        if own_words and words(name)[-len(own_words) :] == own_words:
            return True
    return False
