"""On some file systems a Landlock rule is accepted and has no effect. That costs no points."""

import os
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import linux_only, make_course, run, write

pytestmark = [linux_only]

IGNORING_RULES = """
import os as _os
_add_rule = add_rule
def add_rule(ruleset, rule):
    if {part!r} not in _os.readlink(f"/proc/self/fd/{{rule.parent_fd}}"):
        _add_rule(ruleset, rule)
"""
SUITE = "from solution import f\ndef test_f(): assert f() == 1\n"
REFERENCE = "def f():\n    return 1\n"
RIGHT = "def f():\n    from shapes.late import ONE\n    return ONE\n"


@pytest.fixture
def grade_ignoring(tmp_path):
    """Return a function that runs the command with Landlock's rules dropped for some paths."""

    def grade_ignoring(part, *words, isolation="separate"):
        library = tmp_path / "library"
        shutil.copytree(Path(find_spec("py_landlock").origin).parent, library / "py_landlock")
        with open(library / "py_landlock/__init__.py", "a") as file:
            file.write(IGNORING_RULES.format(part=part))
        write(library / "shapes/__init__.py", "")
        write(library / "shapes/late.py", "ONE = 1\n")
        yaml = f"packages: [shapes]\nisolation: {isolation}"
        make_course(tmp_path / "course", SUITE, REFERENCE, yaml)
        write(tmp_path / "class/ada.py", RIGHT)
        (temporary := tmp_path / "temporary").mkdir()
        env = {"PYTHONPATH": str(library), "TMPDIR": str(temporary)}
        words = words or ("task", "class/ada.py")
        return run(*words, "--course", "course", cwd=tmp_path, env=env)

    return grade_ignoring


def test_where_every_rule_works_the_program_gets_full_marks(grade_ignoring):
    assert "Score: 10 / 10" in grade_ignoring("no such folder").words


@pytest.mark.parametrize(
    ("part", "isolation", "words"),
    [
        ("/library/shapes", "separate", "library/shapes, so a right program could fail"),
        ("/library/shapes", "shared", "library/shapes, so a right program could fail"),
        ("/_pytest", "shared", "Install Plygrade's environment"),
        ("/temporary/", "separate", "Set TMPDIR"),
    ],
)
def test_a_folder_that_cannot_be_used_gives_no_score(grade_ignoring, part, isolation, words):
    result = grade_ignoring(part, isolation=isolation)
    assert result.status == 3
    assert words in result.words


def test_a_batch_does_not_run_unconfined_when_the_standard_library_is_unreadable(grade_ignoring):
    library = os.path.realpath(sysconfig.get_path("stdlib"))
    result = grade_ignoring(library, "batch", "class", "-e", "task", "--out", "marks")
    assert result.status == 2
    assert "Landlock refuses Python's own library" in result.words
