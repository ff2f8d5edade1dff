"""Dates and times as people and LMSs write them. Only forms with one meaning are read."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone

_CLOCK = (
    r"(?:(?:[t\s,]+|\s+at\s+)(?P<hour>\d\d?)(?:(?:[:_.]|\s?h\s?)?(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?:\.\d+)?)?\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
    r"\s*(?P<offset>z|utc|[-+]\d\d(?::?\d\d)?)?)?"
)
"""An LMS may leave the colon out, so the minutes are the last two digits: "105 PM" is 13:05."""
_WEEKDAY = r"(?:[^\d,]{2,20},?\s+)??"
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]+)\.?"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.\s?(?P<month>\d\d?)\.\s?(?P<year>\d{4})",
    rf"{_WEEKDAY}{_DAY}[\s-](?:de |d['’]|of )?{_MONTH},?[\s-](?:de )?(?P<year>\d{{4}})",
    rf"{_WEEKDAY}{_MONTH}\s{_DAY},?\s(?P<year>\d{{4}})",
)
# How each month starts in English, French, German, Spanish, Catalan, Italian, Portuguese, Dutch
# and Swedish. The Finnish "marraskuu" is November, and must not pass for March.
_MONTHS = """
    j[aä]n|ene|gen f[eé][bv] m[aä]r(?!ras)|mrt|maa a[pvb]r ma[yijg]|mei jun|juin|giu jul|juil|lug
    aug|ao[uû]|ago se[pt] o[cktu]t nov d[eéi][czs]
"""
_LONGEST = 100


def parse_time(text: str) -> datetime:
    """A date alone means its last minute. Raises ValueError."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()[:_LONGEST]
    found = next(filter(None, (re.fullmatch(date + _CLOCK, plain) for date in _DATES)), None)
    if not found or not 1970 < int(found["year"]) < 9000:
        raise ValueError(text)
    hour, minute = int(found["hour"] or 23), int(found["minute"] or (0 if found["hour"] else 59))
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    elif found["hour"] and not found["minute"]:
        raise ValueError(text)
    zone = _offset(found["offset"]) if found["offset"] else None
    day = int(found["year"]), _month(found["month"]), int(found["day"])
    return datetime(*day, hour, minute, int(found["second"] or 0), tzinfo=zone)


def time_or_none(text: str) -> datetime | None:
    try:
        return parse_time(text)
    except ValueError:
        return None


def _month(text: str) -> int:
    if text.isdecimal():
        return int(text)
    return [bool(re.match(start, text)) for start in _MONTHS.split()].index(True) + 1


def _offset(text: str) -> timezone:
    digits = text.strip("zutc+-").replace(":", "").ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return timezone(-offset if text[0] == "-" else offset)
