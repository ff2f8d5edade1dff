"""How late a submission is, and what that costs."""

from datetime import datetime
from fractions import Fraction

import pytest

from grader.classroom.decisions.rows import Span
from grader.classroom.decisions.rules import ExerciseDueDate, Rules
from grader.errors import InvalidValue
from grader.times import parse_time


@pytest.mark.parametrize(
    ("rules", "time", "steps"),
    [
        ({}, "2026-03-08 04:59:30Z", 0),
        ({}, "2026-03-08 05:00Z", 1),
        ({}, "2026-03-08 23:59", 1),  # The clocks go forward that night.
        ({}, "2026-03-09 00:00", 2),
        ({"penalty_per": "hour"}, "2026-03-08 03:30", 3),
        ({"penalty_per": "once"}, "2026-04-01", 1),
        ({"grace_minutes": 15}, "2026-03-08 00:14", 0),
        ({"grace_minutes": 15}, "2026-03-08 00:15", 1),
    ],
)
def test_steps_of_lateness(rules, time, steps):
    rules = Rules(timezone="America/New_York", **rules)
    assert rules.steps_late(parse_time(time), datetime(2026, 3, 7, 23, 59)) == steps


def test_the_hour_that_comes_twice_in_autumn_is_late_the_second_time():
    rules = Rules(timezone="America/New_York")
    assert rules.steps_late(parse_time("2026-11-01 06:10Z"), datetime(2026, 11, 1, 1, 30)) == 1


@pytest.mark.parametrize(
    ("rules", "steps", "cost"),
    [
        ({}, 0, 0),
        ({}, 3, 3),
        ({}, 9, 4),
        ({"penalty_of": "maximum"}, 1, 2.5),
        ({"penalty_of": "maximum"}, 3, 4),
        ({"penalty_cap_percent": Fraction(50)}, 3, 2),
    ],
)
def test_the_penalty(rules, steps, cost):
    rules = Rules(penalty_percent=Fraction(25), **rules)
    assert rules.penalty(steps, Fraction(4), Fraction(10)) == cost


def test_each_limit_is_itself_allowed():
    assert Rules(grace_minutes=10**6, penalty_percent=100, penalty_cap_percent=0).format == 1


def test_lateness_costs_nothing_unless_the_teacher_says_so():
    assert Rules().penalty(3, Fraction(4), Fraction(10)) == 0


def test_the_zone_may_come_from_the_due_date_or_be_unknown():
    noon = datetime(2026, 3, 4, 12)
    assert Rules(due="2026-03-04 23:59+02:00").local(noon) == parse_time("2026-03-04 10:00Z")
    assert Rules().local(parse_time("2026-03-04 12:00+02:00")).hour == 12


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"penalty_percent": -1}, "from 0 to 100"),
        ({"penalty_cap_percent": 101}, "from 0 to 100"),
        ({"grace_minutes": -1}, "from 0 to 1000000"),
        ({"grace_minutes": 10**6 + 1}, "from 0 to 1000000"),
        ({"due": "soon", "timezone": "UTC"}, "not a date"),
        ({"due": "2026-03-04"}, "needs a zone"),
        ({"exercises": (ExerciseDueDate("3", "2026-03-04"),)}, "needs a zone"),
        ({"timezone": "Europe/Berln"}, 'Did you mean "Europe/Berlin"'),
        ({"timezone": "EST", "due": "2026-04-10"}, "no summer time.*America/New_York"),
        ({"timezone": "GMT", "exercises": (ExerciseDueDate("3", "2026-06-01"),)}, "Europe/London"),
        ({"timezone": "PST"}, 'Did you mean "America/Los_Angeles"'),
        ({"timezone": "Qqq"}, "Write one such as"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(rules, words):
    with pytest.raises(InvalidValue, match=words):
        Rules(**rules)


def test_a_zone_without_summer_time_is_right_in_winter():
    assert Rules(timezone="est", due="2026-01-10").local(datetime(2026, 1, 10)).utcoffset().days < 0


@pytest.mark.parametrize(
    ("span", "until"), [(Span(minutes=360), "2026-03-08 06:59"), (Span(days=1), "2026-03-08 23:59")]
)
def test_hours_are_hours_and_days_keep_the_time_when_the_clocks_go_forward(span, until):
    due = Rules(timezone="America/New_York").local(datetime(2026, 3, 7, 23, 59))
    assert f"{span.after(due):%Y-%m-%d %H:%M}" == until


@pytest.mark.parametrize(
    "text",
    [
        "6 Mar 2026 21:05",
        "March 6th, 2026 at 9:05 p.m.",
        "06-Mar-2026 2105",
        "Friday, 6 March 2026, 9:05 PM",
        "Friday, March 6, 2026, 9:05\u202fPM",
        "Freitag, 6. März 2026, 21:05",
        "vendredi 6 mars 2026, 21:05",
        "viernes, 6 de marzo de 2026, 21:05",
        "sexta-feira, 6 de março de 2026, 21:05",
        "vrijdag, 6 maart 2026, 21:05",
        "6 March, 2026 905 PM",
        "6.3.2026 21.05",
    ],
)
def test_dates_as_people_and_systems_write_them(text):
    assert parse_time(text) == datetime(2026, 3, 6, 21, 5)


@pytest.mark.parametrize("text", ["3/6/2026", "6 Mar", "6 Mar 26", "31 Feb 2026", "2026-03-06 9"])
def test_a_date_that_is_not_clear_is_refused(text):
    with pytest.raises(ValueError):
        parse_time(text)
