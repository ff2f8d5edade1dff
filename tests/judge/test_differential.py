"""On generated suites and programs, each check gets the verdict that plain pytest gives it.

All that these suites do is documented as crossing, so there must be a score.
`DIFFERENTIAL_SEEDS=200` tries more of them.
"""

import os
from random import Random

import generated
import ordinary
import pytest
import unlike
from plain_pytest import under_pytest
from support import make_course, run, write

FILES = {"given.py": generated.GIVEN}
SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", 6)))


def suite_for(seed, folder):
    """What the right program does under plain pytest is what the suite expects."""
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
    failures = []
    for number in range(4):
        source = generated.program(Random(f"{seed}/{number}")) if number else right
        plain, _ = under_pytest(tmp_path / f"plain{number}", suite, source, FILES)
        file = write(tmp_path / f"work{number}/solution.py", source)
        result = run("task", file, "--course", course, "--format", "json", "--teacher")
        assert result.json["status"] == "graded", result.json["message"]
        pairs = zip(result.json["checks"], plain, strict=True)
        assert [check for check, passes in pairs if (check["outcome"] == "passed") != passes] == []
        failures.append(plain.count(False))
    assert failures[0] == 0 < min(failures[1:]) <= max(failures) < len(plain)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_a_program_that_is_unlike_the_reference_gets_plain_pytests_score(tmp_path, seed):
    """The rule would cost each program its points, if a word of the suite made `main` the task."""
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
