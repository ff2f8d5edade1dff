"""Tests how outcomes become points, and how exact points are rounded for display."""

from dataclasses import FrozenInstanceError, replace
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.causes import Cause
from grader.points import rounded, rounded_signed, total
from grader.results import Attempt, Check, Reply, Result

seeded = settings(derandomize=True, database=None, max_examples=60, deadline=None)
some_points = st.fractions(0, 100, max_denominator=10**7)
PASSED = Check("a", "a", False, F(3), "passed", hint="Look.")
FAILED = Check("b", "b", True, F(7), "failed", Cause("wrong-answer"), "Look.")


def result(*checks, status="graded", **fields):
    return Result("task", "A task", status, F(10), (), checks=checks, **fields)


@pytest.mark.parametrize("outcome", ["failed", "error", "timeout", "memory", "skipped"])
def test_only_a_pass_earns_points(outcome):
    graded = result(PASSED, replace(FAILED, outcome=outcome))
    assert (graded.score, graded.full_marks, graded.all_passed) == (3, False, False)
    assert [check.message for check in graded.checks] == [
        "",
        "Your code gave a wrong answer. Look.",
    ]


@pytest.mark.parametrize(
    ("outcome", "score"), [("right", 5), ("wrong", 3), ("unanswered", 3), ("unmarked", 3)]
)
def test_only_a_right_answer_adds_to_them(outcome, score):
    assert result(PASSED, questions=(Reply("q", outcome, (), F(2)),)).score == score


def test_our_own_failure_has_no_score_and_claims_no_confinement():
    failure = Result.of_failure("task", "A task", F(10), "Sorry.")
    assert (failure.score, failure.is_done, failure.confinement) == (None, False, "limits-only")
    assert result().confinement == "full"


def test_full_marks_do_not_need_a_check_that_is_worth_nothing():
    checks = replace(PASSED, max_score=F(10)), replace(FAILED, max_score=F(0))
    assert (result(*checks).is_done, result(*checks).all_passed) == (True, False)
    assert not result(*checks, status="not_started").full_marks


def test_a_handout_is_done_when_all_but_the_waiting_check_pass():
    waiting = replace(FAILED, outcome="skipped")
    done = result(PASSED, PASSED, waiting, pending=F(4))
    assert (done.is_done, done.full_marks) == (True, False)
    assert not replace(done, checks=(PASSED, FAILED, waiting)).is_done
    assert not replace(done, status="load_error").is_done


@pytest.mark.parametrize("secret", [{"attempt": Attempt("f(7)", "", "1")}, {"assertion": "7"}])
def test_a_student_sees_the_details_of_visible_checks_only(secret):
    visible = replace(PASSED, **secret)
    assert result(visible, replace(FAILED, **secret)).for_student().checks == (visible, FAILED)


def test_a_result_cannot_be_changed_and_does_not_depend_on_the_load():
    assert result(PASSED, strain=0.9) == result(PASSED)
    for value in (PASSED, result(), Reply("q", "right", (), F(1))):
        with pytest.raises(FrozenInstanceError):
            value.max_score = F(99)


@seeded
@given(st.lists(some_points, max_size=8))
def test_a_total_is_exact(points):
    assert total(points) == sum(points)


@pytest.mark.parametrize(
    ("points", "out_of", "shown"),
    [
        (F(7), None, "7"),
        (F(7), F(10), "7"),
        (F(0), F(1, 3), "0"),
        (F(1, 2), None, "0.5"),
        (F(0), F("0.0000001"), "0"),
        (F(10), F("10.00001"), "9.9999"),
        (F(5), F(11, 2), "5"),
        (F(2, 3), None, "0.6667"),
        (F(1, 3), F(1, 3), "0.3333"),
        (F("0.00025"), None, "0.0003"),
        (F("0.000249"), None, "0.0002"),
        (F("0.0000001"), F(10), "0.0001"),
        (F("9.9999999"), F(10), "9.9999"),
        (F("9.9999999"), None, "10"),
        (F(10), F("10.0000001"), "9.9999"),
    ],
)
def test_rounding(points, out_of, shown):
    assert str(rounded(points, out_of)) == shown


@pytest.mark.parametrize(
    ("points", "shown"),
    [
        (F(0), "0"),
        (F(2, 3), "0.6667"),
        (F(-2, 3), "-0.6667"),
        (F(-3), "-3"),
        (F(-1, 10**7), "-0.0001"),
    ],
)
def test_points_that_are_taken_off_round_as_those_that_are_given(points, shown):
    assert str(rounded_signed(points)) == shown


@seeded
@given(some_points, some_points.filter(lambda more: more >= 1))
def test_rounding_is_near_and_keeps_none_and_all_apart(points, out_of):
    points = min(points, out_of)
    shown = rounded(points, out_of, places=2)
    assert abs(shown - points) <= 0.0151
    assert (shown == 0, shown == rounded(out_of, places=2)) == (points == 0, points == out_of)
