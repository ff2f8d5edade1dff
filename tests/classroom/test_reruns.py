"""Running again: what is regraded, and what survives kills, a full disk and a second run."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from classes import DOUBLE, FOUR_CHECKS, GREEDY, RIGHT, Classroom, right_up_to
from support import COMMAND, environment, eventually, linux_only, processes_in, write

from grader.classroom.record.history import open_marks_store

CLASS = {f"s{n:02}.py": right_up_to(n % 5) + f"N = {n}\n" for n in range(30)}


def test_only_what_changed_is_regraded(room):
    room.own_course()
    room.hand_in({"a.py": right_up_to(1), "b.py": right_up_to(2)})
    assert room.grade()["graded"] == 2
    first, seed = room.files, room.seed
    assert (room.grade()["graded"], room.files, room.seed) == (0, first, seed)

    room.hand_in({"b.py": DOUBLE})
    assert (room.grade()["graded"], room.scores) == (1, {"a": 2.5, "b": 10})

    suite = "    import pytest" + FOUR_CHECKS
    room.own_course(suite)
    assert room.grade()["graded"] == 2
    marks = "@pytest.mark.weight(14)\n    @pytest.mark.hint('Think again.')\n    def test_two"
    room.own_course(suite.replace("def test_two", marks), yaml="points: 20")
    assert (room.grade()["graded"], room.scores) == (0, {"a": 2, "b": 20})
    assert b"Think again." in room.files["reports/a.html"]

    room.own_course(suite.replace("== 8", "!= 9"))
    assert (room.grade()["graded"], room.scores) == (2, {"a": 5, "b": 10})
    assert room.grade("--seed", 5)["graded"] == 2
    assert (room.grade()["graded"], room.seed) == (0, 5)


def test_the_seed_is_private_and_the_same_for_the_class(real_room, tmp_path):
    suite = """
        from grader.judge import seeded
        from solution import double
        def test_it():
            n = seeded("n").randrange(10**12)
            assert double(n) == 2 * n
    """
    seeds = set()
    for each in (real_room, Classroom(tmp_path / "other")):
        each.own_course(suite)
        each.hand_in({f"{name}.py": "def double(n):\n    raise OSError(n)\n" for name in "ab"})
        each.grade("--jobs", 2)
        seeds.add(each.seed)
        hidden = str(random.Random(f"{each.seed}/n").randrange(10**12)).encode()
        assert [name for name, data in each.files.items() if hidden in data] == ["class.html"]
        assert each.files["class.html"].count(b"call      double(" + hidden) == 2
        seed = str(each.seed).encode()
        assert [name for name, data in each.files.items() if seed in data] == ["class.html"]
        assert each.summary["seed"] == each.seed
    assert len(seeds) == 2


def test_a_grader_error_is_retried_and_is_never_a_zero(real_room, monkeypatch):
    monkeypatch.setenv("FUSES", str(fuses := real_room.folder / "fuses"))
    suite = """
        import os
        import solution
        from solution import double
        def test_it():
            if hasattr(solution, "ADA") and (left := os.listdir(os.getenv("FUSES"))):
                os.remove(os.path.join(os.getenv("FUSES"), left[0]))
                os._exit(1)
            assert double(1) == 2
    """
    real_room.own_course(suite)
    real_room.hand_in({"ada.py": DOUBLE + "ADA = 1\n", "bo.py": right_up_to(0)})
    for number in range(6):
        write(fuses / str(number), "")
    write(real_room.folder / "book.csv", "Name,Mark\nada,3\nbo,\n")
    result = real_room.run("--gradebook", "book.csv", "--column", "mark")
    assert (result.status, "No score (1)" in result.out) == (3, True)
    assert (real_room.column("score"), real_room.rows[0]["status"]) == (
        {"ada": "", "bo": "0"},
        "grader_error",
    )
    assert real_room.files["upload/book.csv"] == b"Name,Mark\nada,3\nbo,0\n"
    assert (real_room.grade()["graded"], real_room.scores) == (1, {"ada": 10, "bo": 0})


def start(room, *options):
    """Start a batch in a subprocess, and return without waiting for it."""
    (temporary := room.folder / "tmp").mkdir(exist_ok=True)
    env = environment(TMPDIR=str(temporary))
    command = [*COMMAND, *room.words("--jobs", 2, *options)]
    return subprocess.Popen(command, cwd=room.folder, env=env, stdout=subprocess.DEVNULL)


@pytest.fixture
def whole(room):
    """Return the output files of an undisturbed run, and then delete the marks folder."""
    room.own_course()
    room.hand_in(CLASS)
    room.grade("--seed", 1)
    files = room.files
    shutil.rmtree(room.out)
    return files


@linux_only
def test_after_sigkill_at_any_moment_a_rerun_gives_the_same(room, whole):
    chance = random.Random(4)
    for sign in (
        "results.sqlite",
        "policy.yaml",
        "results.sqlite-journal",
        "reports",
    ):
        for pause in (0, chance.random() * 0.6):
            shutil.rmtree(room.out / "reports", ignore_errors=True)
            process = start(room, "--seed", 1)
            while process.poll() is None and not (room.out / sign).exists():
                os.sched_yield()
            try:
                process.wait(pause)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            left = {name: data for name, data in room.files.items() if "-draft-" not in name}
            assert left.items() <= whole.items()
    temporary = room.folder / "tmp"
    # A kill just after a temporary file or folder was made can leave that behind, but only empty.
    assert eventually(lambda: not processes_in(temporary) and not list(temporary.glob("*/*")))
    assert room.grade()["reused"] > 0
    assert room.files == whole


@linux_only
@pytest.mark.parametrize("kilobytes", [0, 40, 70])
def test_after_a_failure_to_write_a_rerun_gives_the_same(room, whole, kilobytes):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    room.hand_in({name: text + "#" * 2000 for name, text in CLASS.items()})
    result = room.run("--seed", 1, preexec_fn=limit)
    assert (result.status, "Free some disk space" in result.err) == (3, True)
    assert room.files.items() <= whole.items()
    room.hand_in(CLASS)
    room.grade("--seed", 1)
    assert room.files == whole


@pytest.fixture
def may_mount():
    if os.geteuid() or subprocess.run(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("mounting a small disk needs root and a mount namespace")


@linux_only
def test_a_program_that_fails_for_want_of_disk_space_gets_no_score(judge, tmp_path, may_mount):
    source = "def double(n):\n    open('a', 'wb').write(bytes(10**6))\n    return 2 * n\n"
    (small := tmp_path / "small").mkdir()
    script = f'mount -t tmpfs -o size=200k tmpfs {small}; TMPDIR={small} "$@"'
    command = ["unshare", "--mount", "sh", "-c", script, "-", *COMMAND]
    result = judge(FOUR_CHECKS, source, reference=DOUBLE, command=command)
    assert (result.score, "The disk is full" in result.json["message"]) == (None, True)


@linux_only
@pytest.mark.parametrize("full", ["marks", "tmp"])
def test_a_disk_that_is_really_full_gives_no_wrong_score(room, may_mount, whole, full):
    script = f"""
        mkdir -p marks tmp; mount -t tmpfs -o size=1m tmpfs {full}
        head -c {900 if full == "marks" else 1024}k /dev/zero > {full}/filler
        export TMPDIR=$PWD/tmp TEMP=$PWD/tmp
        "$@"; echo "first $?"; grep -c ,graded, marks/grades.csv
        rm {full}/filler; "$@"; echo "second $?"; cp marks/grades.csv after.csv
    """
    result = room.run(
        "--seed", 1, command=["unshare", "--mount", "sh", "-c", script, "-", *COMMAND]
    )
    assert "second 0" in result.out
    assert "first 0" in result.out or "Free some disk space" in result.words
    assert full == "tmp" or "first 3" in result.out
    assert (room.folder / "after.csv").read_bytes() == whole["grades.csv"]


def test_a_second_run_on_the_folder_is_refused(room, whole):
    room.out.mkdir()
    with open_marks_store(room.out, must_be_new=True):
        assert "in use by another run" in room.refusal()
    statuses = [each.wait() for each in [start(room, "--seed", 1) for _ in range(3)]]
    assert 0 in statuses
    assert set(statuses) <= {0, 2}
    assert room.files == whole


def test_no_file_of_the_teachers_is_overwritten(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": RIGHT, "cy.py": RIGHT})
    own = write(room.out / "grades.csv", "mine")
    assert "no batch wrote it" in room.refusal()
    own.rename(room.out / "notes.txt")
    room.grade()
    write(room.out / "grades.csv", "edited")
    write(room.out / "reports/bo.html", "a comment")
    own = write(room.out / ".drafts/essay.txt", "mine too")
    for name in ("bo.py", "cy.py"):
        (room.folder / "class" / name).unlink()
    room.grade("--forget", "bo", "--forget", "cy")
    assert own.read_text() == "mine too"
    files = room.files
    assert (files["notes.txt"], files["kept/grades-1.csv"]) == (b"mine", b"edited")
    assert (files["reports/bo.html"], "reports/cy.html" in files) == (b"a comment", False)
    assert "grades-1.csv" in room.attention("files")[None]
    assert "is where this command writes" in room.refusal("--gradebook", "marks/grades.csv")


def test_marks_may_lie_beside_the_work_but_not_in_it(room):
    room.hand_in({"ada/a.py": RIGHT})
    for out in ("class", "class/ada", "class/ada/marks"):
        assert "would mix marks" in room.refusal("--out", out)
    for _ in range(2):
        assert room.grade("--out", "class/marks")["students"] == 1


def test_a_newer_or_damaged_store_is_refused_and_left_alone(room):
    room.hand_in({"ada.py": RIGHT})
    room.grade()
    store = room.out / "results.sqlite"
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade Plygrade" in room.refusal()
    store.write_bytes(b"not a database" * 100)
    assert "Move it away" in room.refusal()
    assert store.read_bytes() == b"not a database" * 100
    store.unlink()
    assert room.grade()["graded"] == 1


def test_a_store_in_format_1_opens_whole(room):
    room.out.mkdir()
    with closing(sqlite3.connect(room.out / "results.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    room.hand_in({"ada.py": GREEDY})
    room.grade()
    assert (room.seed, room.scores) == (1234, {"ada": 2.5})


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(room):
    room.own_course()
    room.hand_in({f"s{n}.py": right_up_to(n) for n in range(3)})
    ours, theirs = os.openpty()
    env = environment(TERM="xterm")
    process = subprocess.Popen([*COMMAND, *room.words()], cwd=room.folder, env=env, stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # Its end of file.
        while chunk := terminal.read(4096):
            shown += chunk
    assert (process.wait(), b"Grading" in shown, b"3/3" in shown) == (0, True, True)
