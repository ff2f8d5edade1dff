"""A command that is killed just before any of its writes can be run again, and loses nothing.

One run copies its folder before every write, and the command is then run again on each copy. One
real kill shows that such a copy is what a kill leaves behind.
"""

import re
import shutil
import signal

import pytest
import warm
from classes import DOUBLE, right_up_to
from support import environment, linux_only, make_course, run, write

pytestmark = linux_only

ONE_CHECK = "from solution import double\ndef test_it(): assert (double(1), double(3)) == (2, 6)\n"
COURSE = "--course course"
BATCH = f"batch class --out marks --jobs 1 --seed 1 --gradebook book.csv --no-lines {COURSE}"


def after(*commands, **edits):
    """Return a function that prepares a folder: it runs the commands, then writes the files."""

    def prepare(top):
        for words in commands:
            assert run(*words.split(), cwd=top, uses_ready_made=words == BATCH).status in (0, 1)
        for name, text in edits.items():
            write(top / name, text)

    return prepare


def with_newer_handout(top):
    after(f"handout mine {COURSE}", **{"mine/exercises/task/solution.py": DOUBLE + "# Mine"})(top)
    make_course(top / "course", ONE_CHECK, "double = lambda n: n + n", "points: 5", "# Newer")
    after(f"handout newer {COURSE}", **{"mine/exercises/task/exercise.yaml": "title: Mine"})(top)


# Each case has a command, and a function that prepares its folder. "Mine" marks the user's files.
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
    """Return the contents of a folder's files by name, without the database and timestamps."""
    paths = (path for path in top.rglob("*") if path.is_file() and ".sqlite" not in path.name)
    return {
        path.relative_to(top).as_posix(): re.sub(rb"(?m)^20\S+ \S+?,", b"", path.read_bytes())
        for path in paths
    }


def without_drafts(top):
    return {name: data for name, data in contents(top).items() if "-draft-" not in name}


def everything(top):
    """Return a hashable copy of a folder, with its empty subfolders, drafts and database."""
    paths = sorted(top.rglob("*"))
    return tuple((path.relative_to(top), path.is_file() and path.read_bytes()) for path in paths)


def put_back(copy, top):
    shutil.rmtree(top)
    shutil.copytree(copy, top)


@pytest.mark.parametrize("case", CASES)
def test_a_rerun_finishes_the_job_and_no_file_is_ever_half_written(tmp_path, case):
    words, prepare = CASES[case]
    top, saved = tmp_path / "top", tmp_path / "saved"
    make_course(top / "course", ONE_CHECK, DOUBLE)
    write(top / "class/ada.py", DOUBLE)
    write(top / "book.csv", "Name,Task\nada,\n")
    prepare(top)
    shutil.copytree(top, saved)
    before = contents(top)
    (temporary := tmp_path / "tmp").mkdir()
    (copies := tmp_path / "copies").mkdir()
    # A batch writes the same files whether it grades the work or reuses an earlier result.
    reuse = {"uses_ready_made": words == BATCH}

    def run_watched(copy_to=None, kill_at=None):
        env = environment(TMPDIR=str(temporary))
        status, _, _ = warm.run(words.split(), top, env, (str(top), copy_to, kill_at), **reuse)
        return status

    assert run_watched(copy_to=copies) == 0
    finished = contents(top)
    states = sorted(copies.iterdir())
    assert len(states) >= 2

    put_back(saved, top)
    assert run_watched(kill_at=len(states)) == -signal.SIGKILL
    assert without_drafts(top) == without_drafts(states[-1])
    states[-1] = shutil.copytree(top, tmp_path / "killed")

    different_states = {everything(state): state for state in states}.values()
    for state in different_states:
        put_back(state, top)
        left = without_drafts(top)
        half_written = [
            name
            for name, data in left.items()
            if data not in (before.get(name), finished.get(name))
            and not name.endswith((".handout-files.json", ".progress.json"))
        ]
        assert half_written == []
        assert {data for data in before.values() if b"Mine" in data} <= set(left.values())
        assert (state.name, run(*words.split(), cwd=top, **reuse).status) == (state.name, 0)
        assert (state.name, contents(top)) == (state.name, finished)
