"""Turns students' ids into file names that are safe on every system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from grader.classroom.digests import digest

_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_MAX_STEM_BYTES = 120


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """Return a file name, without a suffix, for each id.

    The names are valid on every file system, and differ from each other even if case is ignored.
    """
    stems = {}
    for id in ids:
        stem = re.sub(r"[^\w@.,+() -]|^[-. ]|[. ]$", "_", unicodedata.normalize("NFC", id))
        stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
        stems[id] = f"_{stem}" if _WINDOWS_DEVICE.fullmatch(stem) or not stem else stem
    taken = Counter(stem.casefold() for stem in stems.values())
    for id, stem in stems.items():
        if taken[stem.casefold()] > 1:
            stems[id] += f"~{digest(id)[:8]}"
    return stems
