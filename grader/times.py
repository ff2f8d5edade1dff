"""Parses dates and times as people and LMSs write them. Ambiguous forms are rejected."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import Literal

_CLOCK = (
    r"(?:(?:[t\s,]+|\s+at\s+)(?P<hour>\d\d?)(?:(?:[:_.]|\s?h\s?)?(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?:\.\d+)?)?\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
    r"\s*(?P<offset>z|utc|gmt|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?|[ecmp]dt|[emp]st|ces?t)?)?"
)
"""The pattern of the optional time of day that follows a date.

An LMS may leave the colon out, so the minutes are the last two digits: "105 PM" is 13:05.
"""
_WEEKDAY = r"(?:[^\d,]{2,20},?\s+)??"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[^\W\d]+)\.?"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.\s?(?P<month>\d\d?)\.\s?(?P<year>\d{4})",
    rf"{_WEEKDAY}{_DAY}[\s-](?:de |d['’]|of )?{_MONTH},?[\s-](?:de )?(?P<year>\d{{4}})",
    rf"{_WEEKDAY}{_MONTH}\s{_DAY},?\s(?P<year>\d{{4}})",
)
# How each month starts in English, French, German, Spanish, Catalan, Italian, Portuguese, Dutch
# and Swedish. The Finnish "marraskuu" is November, and must not be taken for March.
_MONTHS = """
    j[aä]n|ene|gen f[eé][bv] m[aä]r(?!ras)|mrt|maa a[pvb]r ma[yijg]|mei jun|juin|giu jul|juil|lug
    aug|ao[uû]|ago se[pt] o[cktu]t nov d[eéi][czs]
"""
_ZONE_HOURS = {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_ZONE_HOURS |= {"cet": 1, "cest": 2}
"""The offsets of the zones that forms put in their exports. "cst" is left out: it has several."""
_MAX_LENGTH = 100
_SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})(?!\d)")
"""A date such as 3/4/2026, which has the month first in some countries and the day in others."""
_LAST_MONTH = 12

SlashOrder = Literal["day first", "month first"]


def parse_time(text: str) -> datetime:
    """Parse a date with an optional time and time zone. Raise ValueError if that fails.

    A date without a time means 23:59 on that day.
    """
    plain = unicodedata.normalize("NFKC", text).strip().lower()[:_MAX_LENGTH]
    found = next(filter(None, (re.fullmatch(date + _CLOCK, plain) for date in _DATES)), None)
    if not found or not 1970 < int(found["year"]) < 9000:
        raise ValueError(text)
    if found["hour"] and not (found["minute"] or found["half"]):
        raise ValueError(text)  # A bare "5" could be in the morning or in the afternoon.
    hour, minute = _hour_and_minute(found)
    second = int(found["second"] or 0)
    zone = _time_zone(found["offset"]) if found["offset"] else None
    year, month, day = int(found["year"]), _month_number(found["month"]), int(found["day"])
    return datetime(year, month, day, hour, minute, second, tzinfo=zone)


def _hour_and_minute(found: re.Match[str]) -> tuple[int, int]:
    if not found["hour"]:
        return 23, 59
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if found["half"]:
        return hour % 12 + (12 if found["half"] == "p" else 0), minute
    return hour, minute


def time_or_none(text: str) -> datetime | None:
    """Parse a date with an optional time, or return None if the text is not one."""
    try:
        return parse_time(text)
    except ValueError:
        return None


def order_of_slashed_dates(texts: Iterable[str]) -> SlashOrder | None:
    """Return how a column of dates such as 3/14/2026 is written, or None if it does not show that.

    A spreadsheet writes a whole column in one way. So a single day above 12 settles it.
    """
    dates = [found for text in texts if (found := _SLASHED.match(text))]
    has_day_first = any(int(found[1]) > _LAST_MONTH for found in dates)
    has_month_first = any(int(found[2]) > _LAST_MONTH for found in dates)
    if has_day_first == has_month_first:
        return None
    return "day first" if has_day_first else "month first"


def with_year_first(text: str, order: SlashOrder | None) -> str:
    """Rewrite a date such as 3/14/2026 as 2026-3-14. Other text is returned unchanged.

    So is such a date if `order` is None, unless it means the same day in both orders.
    """
    if not (found := _SLASHED.match(text)):
        return text
    first, second, year = map(int, found.groups())
    if order is None and first != second:
        return text
    month, day = (second, first) if order == "day first" else (first, second)
    return f"{year}-{month}-{day}{text[found.end() :]}"


def _month_number(text: str) -> int:
    """Return the number of a month that is given in digits or by name. May raise ValueError."""
    if text.isdecimal():
        return int(text)
    return [bool(re.match(start, text)) for start in _MONTHS.split()].index(True) + 1


def _time_zone(text: str) -> timezone:
    """Return the time zone for a text such as "z", "utc", "+02", "gmt-5:30" or "edt"."""
    if text in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[text]))
    digits = re.sub(r"\D", "", text)
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits or "0", "0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    return timezone(-offset if "-" in text else offset)
