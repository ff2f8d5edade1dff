"""On generated suites and programs, each check gets the same verdict as under plain pytest.

These suites do only what the docs say works across two processes, so there must always be a score.
Set `DIFFERENTIAL_SEEDS=200` to try more of them.
"""

import os
from random import Random

import generated
import ordinary
import pickled_calls
import pytest
import unlike
from many_programs import grade_all
from plain_pytest import under_pytest
from support import make_course, write

FILES = {"given.py": generated.GIVEN}
SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", 6)))


def suite_for(seed, folder):
    """Return a generated suite that expects whatever the right program does under plain pytest."""
    recording = generated.suite(Random(seed), "print({}, file=open('seen', 'a'))".format)
    verdicts, said = under_pytest(folder, recording, generated.program(), FILES)
    assert all(verdicts), said
    seen = iter((folder / "seen").read_text().split())
    return generated.suite(Random(seed), lambda code: f"assert {code} == {next(seen)}")


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_are_those_of_plain_pytest(tmp_path, seed):
    suite, right = suite_for(seed, tmp_path / "recording"), generated.program()
    course = make_course(tmp_path / "course", suite, right, "files: [given.py]")
    write(course / "exercises/task/given.py", generated.GIVEN)
    sources = {number: generated.program(Random(f"{seed}/{number}")) for number in (1, 2, 3)}
    sources = {0: right, **sources}
    results = grade_all(course, sources, tmp_path / "work")
    failures = []
    for number, source in sources.items():
        plain, _ = under_pytest(tmp_path / f"plain{number}", suite, source, FILES)
        report = results[number].json
        assert report["status"] == "graded", report["message"]
        pairs = zip(report["checks"], plain, strict=True)
        assert [check for check, passes in pairs if (check["outcome"] == "passed") != passes] == []
        failures.append(plain.count(False))
    assert failures[0] == 0 < min(failures[1:]) <= max(failures) < len(plain)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_a_program_that_is_unlike_the_reference_gets_plain_pytests_score(tmp_path, seed):
    """Each program prints in `main`, which must not count as part of the task for the rule."""
    random = Random(seed)
    programs = {(n < 4, n): unlike.program(random, is_right=n < 4) for n in range(8)}
    yaml = "rules: [may_not_call: [print]]"
    found = ordinary.compare(unlike.suite(random), unlike.program(), programs, tmp_path, yaml=yaml)
    assert {key: each for key, each in found.items() if each[0] != each[1]} == {}
    assert [passed == total for _, passed, total in found.values()] == [r for r, _ in programs]


@pytest.mark.parametrize("name", ["trees-bst-insert", "files-log-streams", "records-payroll"])
def test_an_ordinary_suite_gives_plain_pytests_scores(tmp_path, name):
    found = ordinary.compare_file(ordinary.FOLDER / f"{name}.txt", tmp_path)
    assert len(found) == 4
    assert {key: each for key, each in found.items() if each[0] != each[1]} == {}


@pytest.mark.parametrize("first", ["pass", pickled_calls.FIRST], ids=["pickle", "json"])
def test_what_a_call_does_to_plain_arguments_is_seen_however_they_are_sent(tmp_path, first):
    suite, program = pickled_calls.suite(first), pickled_calls.PROGRAM
    plain, said = under_pytest(tmp_path / "plain", suite, program, {})
    assert all(plain), said
    course = make_course(tmp_path / "course", suite, program)
    report = grade_all(course, {0: program}, tmp_path / "work")[0].json
    assert [check["outcome"] for check in report["checks"]] == ["passed"] * len(plain)
