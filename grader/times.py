"""Dates and times as people and LMSs write them. Only forms with one meaning are read."""

import re
from datetime import datetime, timedelta, timezone

_TIME = re.compile(
    r"(?:(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)|(?P<dotted>\d\d?\.\d\d?\.\d{4}))"
    r"(?:[T\s,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"\s*(?P<half>[AP]M)?\s*(?P<offset>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)


def parse_time(text: str) -> datetime:
    """A date alone means its last minute. Raises ValueError."""
    found = _TIME.fullmatch(text.strip())
    if not found:
        raise ValueError(text)
    dotted = found["dotted"]
    year, month, day = dotted.split(".")[::-1] if dotted else found.group("year", "month", "day")
    if not 1970 < int(year) < 9000:
        raise ValueError(text)
    hour = hour_of_day(int(found["hour"] or 23), found["half"])
    minute, second = int(found["minute"] or 59), int(found["second"] or 0)
    zone = _offset(found["offset"]) if found["offset"] else None
    return datetime(int(year), int(month), int(day), hour, minute, second, tzinfo=zone)


def hour_of_day(hour: int, half: str | None) -> int:
    """`half` is AM or PM, or None on a 24-hour clock."""
    return hour % 12 + 12 * (half.upper() == "PM") if half else hour


def _offset(text: str) -> timezone:
    digits = text.upper().strip("ZUTC+-").replace(":", "").ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return timezone(-offset if text[0] == "-" else offset)
