"""Gradescope: `submission_NUMBER` folders, and a YAML file that says whose they are."""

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
_MAX_METADATA = 200 * 2**20
_MAX_VALUES = 20_000_000


class Gradescope(System):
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
    if file.size > _MAX_METADATA:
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
            for upload in _uploads(by_name[name], record)
        ]
    except yaml_limits.PastLimit as error:
        raise UsageError(f"{METADATA}:{error.line}: {error}") from None
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UsageError(
            f"{METADATA}{f':{mark.line + 1}' if mark else ''}: this file is damaged, so the "
            "submissions cannot be given their names. Export them from Gradescope again."
        ) from error


def _uploads(entry: Entry, record: Any) -> Iterator[Upload]:
    time = time_or_none(_field(record, "created_at"))
    time = time and time.replace(tzinfo=time.tzinfo or timezone.utc)
    for person in record.get(":submitters") or record.get("submitters") or ():
        keys = tuple(filter(None, (_field(person, "sid"), _field(person, "email"))))
        sender = Sender(
            keys[0] if keys else entry.name, _field(person, "name"), Gradescope.name, keys
        )
        yield Upload(entry, sender, time=time)


def _field(record: Any, key: str) -> str:
    text: str = (record.get(f":{key}") or record.get(key) or "").strip()
    return "" if text in ("~", "null") else text
