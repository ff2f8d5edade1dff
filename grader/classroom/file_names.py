"""A file name for each student."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from grader.classroom.digests import digest

_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """Each id as a name that every file system can hold, and that differs from all the others."""
    stems = {}
    for id in ids:
        stem = re.sub(r"[^\w@.,+() -]|^[-. ]|[. ]$", "_", unicodedata.normalize("NFC", id))
        stem = stem.encode()[:120].decode(errors="ignore")
        stems[id] = f"_{stem}" if _WINDOWS_DEVICE.fullmatch(stem) or not stem else stem
    taken = Counter(stem.casefold() for stem in stems.values())
    for id, stem in stems.items():
        if taken[stem.casefold()] > 1:
            stems[id] += f"~{digest(id)[:8]}"
    return stems
