"""Reads the downloads of Gradescope.

A download has folders named `submission_NUMBER`, and a YAML file that says whose each folder is.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timezone
from typing import Any

from grader.decoding import decode
from grader.errors import UsageError
from grader.lms.downloads import Sender, Upload
from grader.lms.entries import Entry
from grader.lms.system import System
from grader.times import time_or_none

METADATA = "submission_metadata.yml"
_MAX_METADATA_BYTES = 200 * 2**20
_MAX_VALUES = 20_000_000


class Gradescope(System):
    """Gradescope as a source of downloads. See `System` for what each attribute means."""

    name = "Gradescope"
    own_files = (METADATA,)
    names_each_member = True

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        by_name = {entry.name: entry for entry in entries}
        if METADATA not in by_name or by_name[METADATA].is_folder:
            return []
        return _read_with_metadata(by_name)


def _read_with_metadata(by_name: Mapping[str, Entry]) -> list[Upload]:
    import yaml

    from grader.course import yaml_limits

    (file,) = by_name[METADATA].files()
    if file.size > _MAX_METADATA_BYTES:
        raise UsageError(f"{METADATA} is over 200 MB. Export one section at a time.")
    text = decode(file.read(file.size)).text
    try:
        # This loader leaves every value as text, so an id keeps its leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        yaml_limits.check(text, loader, _MAX_VALUES)
        records = yaml.load(text, loader)
        return [
            upload
            for name, record in records.items()
            if name in by_name
            for upload in _uploads_in_record(by_name[name], record)
        ]
    except yaml_limits.PastLimit as error:
        raise UsageError(f"{METADATA}:{error.line}: {error}") from None
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        position = getattr(error, "problem_mark", None)
        place = f"{METADATA}:{position.line + 1}" if position else METADATA
        raise UsageError(
            f"{place}: this file is damaged, so it is not known whose each submission is. "
            "Export the submissions from Gradescope again."
        ) from error


def _uploads_in_record(entry: Entry, record: Any) -> Iterator[Upload]:
    """Yield an `Upload` of a submission's folder for each student who handed it in.

    `record` is the part of the download's YAML file that describes this folder.
    """
    time = time_or_none(_field(record, "created_at"))
    if time and time.tzinfo is None:
        time = time.replace(tzinfo=timezone.utc)
    for person in record.get(":submitters") or record.get("submitters") or ():
        keys = tuple(filter(None, (_field(person, "sid"), _field(person, "email"))))
        id = keys[0] if keys else entry.name
        sender = Sender(id, _field(person, "name"), Gradescope.name, keys)
        yield Upload(entry, sender, time=time)


def _field(record: Any, key: str) -> str:
    """Return a value from a mapping in Gradescope's YAML file, or "" if it is null.

    In the file, the key may start with a colon.
    """
    text: str = (record.get(f":{key}") or record.get(key) or "").strip()
    return "" if text in ("~", "null") else text
