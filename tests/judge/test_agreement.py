"""Existing suites give the same verdicts across the boundary as under plain pytest.

Each file in `forms/` holds a suite, a right program, and the changes that make wrong ones.
"""

from pathlib import Path

import pytest
from ordinary import sections
from plain_pytest import under_pytest
from support import make_course, run, write

FORMS = sorted(Path(__file__).with_name("forms").glob("*.txt"))


def spoiled(source, changes):
    for line in changes.splitlines():
        old, new = (each.replace("\\n", "\n") for each in line.split("  =>  "))
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize("program", ["right", "wrong"])
@pytest.mark.parametrize("path", FORMS, ids=lambda path: path.stem)
def test_verdicts_agree(tmp_path, path, program):
    form = sections(path)
    suite, right, changes = form.pop("suite"), form.pop("right"), form.pop("wrong")
    course = make_course(tmp_path / "course", suite, right, form.pop("yaml", ""))
    for name, text in form.items():
        write(
            course
            / ("exercises" if name in ("shapes.py", "words.txt") else "solutions")
            / "task"
            / name,
            text,
        )
    source = right if program == "right" else spoiled(right, changes)
    expected, said = under_pytest(tmp_path / "plain", suite, source, form)
    file = write(tmp_path / "work/solution.py", source.encode())
    result = run("task", file, "--course", course, "--format", "json", "--teacher")
    assert result.status in (0, 1), result.words
    checks = result.json["checks"]
    assert len(checks) == len(expected), said
    unlike = [
        c
        for c, passed in zip(checks, expected, strict=True)
        if (c["outcome"] == "passed") != passed
    ]
    assert unlike == [], said
    # A test named "always" holds for both programs. Each other one tells them apart.
    due = [program == "right" or "always" in check["name"] for check in checks]
    assert [c["name"] for c, a, b in zip(checks, due, expected, strict=True) if a != b] == [], said
