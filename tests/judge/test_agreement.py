"""Suites in many common styles give the same verdicts in our judge as under plain pytest.

Each file in `forms/` has a suite, a right program, and the changes that make it a wrong program.
"""

from pathlib import Path

import pytest
from many_programs import grade_all
from ordinary import sections
from plain_pytest import under_pytest
from support import make_course, write

FORMS = sorted(Path(__file__).with_name("forms").glob("*.txt"))


def with_mistakes(source, changes):
    """Return the source after each change, which is a line of the form `old  =>  new`."""
    for line in changes.splitlines():
        old, new = (each.replace("\\n", "\n") for each in line.split("  =>  "))
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


@pytest.fixture(scope="module", params=FORMS, ids=lambda path: path.stem)
def graded_form(request, tmp_path_factory):
    """Grade a form's two programs. Return its suite, its other files, the programs and reports."""
    top = tmp_path_factory.mktemp("form")
    form = sections(request.param)
    suite, right, changes = form.pop("suite"), form.pop("right"), form.pop("wrong")
    course = make_course(top / "course", suite, right, form.pop("yaml", ""))
    for name, text in form.items():
        side = "exercises" if name in ("shapes.py", "words.txt") else "solutions"
        write(course / side / "task" / name, text)
    sources = {"right": right, "wrong": with_mistakes(right, changes)}
    encoded = {name: source.encode() for name, source in sources.items()}
    return suite, form, sources, grade_all(course, encoded, top / "work")


@pytest.mark.parametrize("program", ["right", "wrong"])
def test_verdicts_agree(tmp_path, graded_form, program):
    suite, files, sources, results = graded_form
    expected, said = under_pytest(tmp_path, suite, sources[program], files)
    result = results[program]
    assert result.json["status"] == "graded", result.words
    checks = result.json["checks"]
    assert len(checks) == len(expected), said
    unlike = [
        c
        for c, passed in zip(checks, expected, strict=True)
        if (c["outcome"] == "passed") != passed
    ]
    assert unlike == [], said
    # A test named "always" passes for both programs. Every other test fails for the wrong one.
    due = [program == "right" or "always" in check["name"] for check in checks]
    assert [c["name"] for c, a, b in zip(checks, due, expected, strict=True) if a != b] == [], said
