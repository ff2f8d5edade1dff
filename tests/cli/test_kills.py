"""Each command is run again on what a kill just before each of its writes would leave.

One run copies its folder before every write. A real kill shows that the copy is what is left.
"""

import re
import shutil
import signal

import pytest
import warm
from classes import DOUBLE, FOUR_CHECKS, right_up_to
from support import environment, linux_only, make_course, run, write

pytestmark = linux_only

COURSE = "--course course"
BATCH = f"batch class --out marks --jobs 1 --seed 1 --gradebook book.csv --no-lines {COURSE}"


def after(*commands, **edits):
    """A setting: these commands have been run, and then these files written."""

    def prepare(top):
        for words in commands:
            assert run(*words.split(), cwd=top).status in (0, 1)
        for name, text in edits.items():
            write(top / name, text)

    return prepare


def with_newer_handout(top):
    after(f"handout mine {COURSE}", **{"mine/exercises/task/solution.py": DOUBLE + "# Mine"})(top)
    make_course(top / "course", FOUR_CHECKS, "double = lambda n: n + n", "points: 5", "# Newer")
    after(f"handout newer {COURSE}", **{"mine/exercises/task/exercise.yaml": "title: Mine"})(top)


CASES = {
    "init": (f"init work {COURSE}", after(**{"work/notes.txt": "Mine"})),
    "new": ("new fresh --course second", after(**{"second/notes.txt": "Mine"})),
    "new from files": (
        "new fresh --isolation shared --tests course/solutions/task/test_task.py "
        f"--solution class/ada.py {COURSE}",
        after(),
    ),
    "site": (
        f"site pages {COURSE}",
        after(f"site pages {COURSE}", **{"course/exercises/task/exercise.yaml": "title: New"}),
    ),
    "handout": (f"handout mine {COURSE}", after(**{"mine/README.md": "Mine"})),
    "update": ("update newer --course mine", with_newer_handout),
    "export": ("export schema --out schema.json", after()),
    "autograder": (f"export gradescope task --seed 1 {COURSE}", after()),
    "verify": (
        f"verify --seeds 1 {COURSE}",
        after(**{"course/solutions/task/practice.py": "def calls(): yield 'double(1)'"}),
    ),
    "grade": (
        f"task {COURSE}",
        after(f"init . {COURSE}", **{"exercises/task/solution.py": DOUBLE}),
    ),
    "batch": (BATCH, after(**{"marks/overrides.csv": "student_id,score,reason\nada,9,Mine"})),
    "batch again": (
        BATCH,
        after(BATCH, **{"class/ada.py": right_up_to(1), "marks/grades.csv": "Mine"}),
    ),
}


def contents(top):
    """Without the store, and without the times of changes."""
    paths = (path for path in top.rglob("*") if path.is_file() and ".sqlite" not in path.name)
    return {
        path.relative_to(top).as_posix(): re.sub(rb"(?m)^20\S+ \S+?,", b"", path.read_bytes())
        for path in paths
    }


def without_drafts(top):
    return {name: data for name, data in contents(top).items() if "-draft-" not in name}


def everything(top):
    paths = sorted(top.rglob("*"))
    return tuple((path.relative_to(top), path.is_file() and path.read_bytes()) for path in paths)


def put_back(copy, top):
    shutil.rmtree(top)
    shutil.copytree(copy, top)


@pytest.mark.parametrize("case", CASES)
def test_a_rerun_finishes_the_job_and_no_file_is_ever_half_written(tmp_path, case):
    (words, prepare), top, saved = CASES[case], tmp_path / "top", tmp_path / "saved"
    make_course(top / "course", FOUR_CHECKS, DOUBLE)
    write(top / "class/ada.py", DOUBLE)
    write(top / "book.csv", "Name,Task\nada,\n")
    prepare(top)
    shutil.copytree(top, saved)
    before = contents(top)
    (temporary := tmp_path / "tmp").mkdir()
    (copies := tmp_path / "copies").mkdir()
    command = words.split(), top, environment(TMPDIR=str(temporary))
    assert warm.run(*command, watch=(str(top), copies, None))[0] == 0
    whole, states = contents(top), sorted(copies.iterdir())
    assert len(states) >= 2

    put_back(saved, top)
    assert warm.run(*command, watch=(str(top), None, len(states)))[0] == -signal.SIGKILL
    assert without_drafts(top) == without_drafts(states[-1])
    states[-1] = shutil.copytree(top, tmp_path / "killed")

    for state in {everything(each): each for each in states}.values():
        put_back(state, top)
        left, ours = without_drafts(top), (".handout-files.json", ".progress.json")
        assert [
            name
            for name, data in left.items()
            if data not in (before.get(name), whole.get(name)) and not name.endswith(ours)
        ] == []
        assert {data for data in before.values() if b"Mine" in data} <= set(left.values())
        assert (state.name, run(*words.split(), cwd=top).status) == (state.name, 0)
        assert (state.name, contents(top)) == (state.name, whole)
