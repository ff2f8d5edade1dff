"""A class's folders open with the same marks, decisions, aliases and keys.

Each archive in `classes/` was written by its commit, through `record_class.py`.
"""

import shutil
from pathlib import Path

import pytest
from classes import DOUBLE, RIGHT, Classroom, table
from support import run, write

ARCHIVES = Path(__file__).with_name("classes")
OPTIONS = ("--course", "course", "--gradebook", "book.csv")
SAME = ("name", "score", "max_score", "status", "late_penalty", "held", "hand_points", "comment")


def unpacked(folder, commit="e18393a"):
    shutil.unpack_archive(ARCHIVES / f"{commit}.zip", folder)
    room = Classroom(folder)
    room.source = "first"
    return room


def marks(room):
    return {row["student_id"]: [row.get(name) for name in SAME] for row in room.rows}


def test_the_first_releases_marks_folder_gives_the_same_upload(tmp_path):
    room = unpacked(tmp_path, "5cda505")
    upload, seed = room.files["upload/book.csv"], room.seed
    assert b",505,elm,S,12\n" in upload
    room.grade(*OPTIONS)
    assert (room.files["upload/book.csv"], room.seed) == (upload, seed)


@pytest.mark.parametrize("out", ["marks", "outdated"])
def test_marks_and_what_was_listed_about_decisions_stay(tmp_path, out):
    room = unpacked(tmp_path)
    room.out = tmp_path / out
    before, files, seed = marks(room), room.files, room.seed
    total = run("total", out, cwd=tmp_path)
    assert "were edited" not in total.err
    for _ in range(2):
        assert room.grade(*OPTIONS, "--out", out)["changes"] == []
        assert (marks(room), room.seed) == (before, seed)
        assert room.files["upload/book.csv"] == files["upload/book.csv"]
        assert "new work since" in " ".join(
            each["message"] for each in room.summary["attention"] if each["student_id"] == "506"
        )
    assert run("total", out, cwd=tmp_path).out == total.out
    if out == "marks":
        assert "new work since the override" in room.attention("decision")["505"]
    else:
        assert room.held.keys() == {"501", "502", "503", "504", "505", "506"}


def test_an_old_row_for_a_group_reaches_no_work_that_comes_with_the_upgrade(tmp_path):
    room = unpacked(tmp_path)
    room.download("late", {"guma_507_9020_a.py": DOUBLE.replace("2 * n", "n ** 2")})
    room.grade(*OPTIONS)
    assert room.column("group")["507"] == room.column("group")["503"]
    assert (room.held.keys(), room.column("hand_points")["503"]) == ({"507"}, "1")


def tournament(folder, source, *options):
    return run("tournament", source, "-e", 3, "--out", "contest", *options, cwd=folder)


def test_a_tournament_keeps_its_games_and_aliases(tmp_path):
    unpacked(tmp_path)
    standings = tmp_path / "contest/standings.csv"
    before, store = table(standings), (tmp_path / "contest/tournament.sqlite").read_bytes()
    assert tournament(tmp_path, "nim", "-e", 7).status == 2
    assert (tmp_path / "contest/tournament.sqlite").read_bytes() == store
    assert (tournament(tmp_path, "nim").status, table(standings)) == (0, before)


def test_an_old_tournament_takes_a_late_student_without_the_others_programs(tmp_path):
    unpacked(tmp_path)
    before = {row["student_id"]: row for row in table(tmp_path / "contest/standings.csv")}
    write(tmp_path / "late/ed.py", RIGHT)
    assert "but not their programs" in tournament(tmp_path, "late").err
    after = {row["student_id"]: row for row in table(tmp_path / "contest/standings.csv")}
    assert after.keys() == {*before, "ed"}
    for id in ("ada", "bo & co, jr", "cy", "di"):
        kept = ("name", "alias", "won", "lost", "forfeited")
        assert [after[id][name] for name in kept] == [before[id][name] for name in kept]


def test_papers_keep_their_questions_when_only_a_late_student_is_listed(tmp_path):
    unpacked(tmp_path)
    before = table(tmp_path / "quiz/key.csv")
    write(tmp_path / "late.csv", "ID,Name\n4101,Zoë Núñez\n4999,Late\n")
    assert run("paper", "quiz", "--roster", "late.csv", "-e", 3, cwd=tmp_path).status == 2
    assert run("paper", "quiz", "--roster", "late.csv", cwd=tmp_path).status == 0
    after = table(tmp_path / "quiz/key.csv")
    assert [row["name"] for row in after[::6]] == ["Zoë Núñez", "Bo <B>", "", "Late"]
    for old, new in zip(before, after[:-6], strict=True):
        del old["call" if old["exercise"] == "exercise-06" else "question"]
        assert old.items() <= new.items()
    assert not (tmp_path / "quiz/kept").exists()
