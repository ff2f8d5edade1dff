"""What each release stored opens whole, and the same commands still give the same fields.

Each archive here was written by its release, through `record.py`.
"""

import json
import shutil
from pathlib import Path

import pytest
from classes import Classroom
from support import run

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))
MAY_CHANGE = {"message", "notes", "graded", "reused", "confinement"}
"""Wording, how much is graded again, and what depends on the machine."""


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def differences(old, new, place=""):
    """A later release may add fields."""
    if type(old) is type(new) is dict and old.keys() <= new.keys():
        for key in old.keys() - MAY_CHANGE:
            yield from differences(old[key], new[key], f"{place}.{key}")
    elif type(old) is type(new) is list and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif old != new:
        yield place, old, new


def test_the_same_commands_give_the_same_fields(stored):
    said = json.loads((stored / "said.json").read_text())
    assert len(said) >= 7
    for folder, words, status, report in said:
        result = run(*words.split(), cwd=stored / folder)
        assert (words, result.status, list(differences(report, result.json))) == (words, status, [])


def test_a_batch_folder_keeps_its_seed_decisions_and_marks(stored):
    room = Classroom(stored)
    seed, rows, files = room.seed, room.rows, room.files
    room.grade("--course", "course", "--gradebook", "book.csv")
    assert (room.seed, list(differences(rows, room.rows))) == (seed, [])
    assert room.scores["di"] == 9.5
    assert files.keys() <= room.files.keys() and not (room.out / "kept").exists()
    for name in (
        "policy.yaml",
        "overrides.csv",
        "extensions.csv",
        "matches.csv",
        "upload/book.csv",
    ):
        assert room.files[name] == files[name]


def test_a_workspace_goes_on_where_it_was(stored):
    assert "Hint 2 of" in run("hint", 3, cwd=stored / "work").out


def test_a_handout_can_be_made_again_over_the_old_one_and_keeps_the_work(stored):
    work = (file := stored / "handout/exercises/twice/solution.py").read_text()
    run("handout", "handout", "--course", "course", cwd=stored)
    assert file.read_text() == work
    report = run("twice", "--format", "json", cwd=stored / "handout").json
    assert report["diagnosis"]["mistake"] == "squares"
