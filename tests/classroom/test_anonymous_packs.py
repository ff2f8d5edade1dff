"""An anonymous pack has no student's name, id or address, and its rows find their way back."""

import json
import re
import unicodedata

import pytest
from classes import NEARLY, RIGHT, STYLE, Classroom, add_rows, replace_in, table
from support import write, zipped

from grader.classroom.marks import Mark, Student, score_only
from grader.classroom.packs.anonymity import NameHider

PEOPLE = {
    "74101": ("Okafor, Adaeze", "aokafor", "adaeze.o@uni.example"),
    "74102": ("Núñez, Joaquín", "jnunez7", "joaquin@uni.example"),
    "74103": ("Lindqvist, Max", "mlindq", "max.l@uni.example"),
    "74104": ("Haddad, Ranya", "rhaddad", "ranya@uni.example"),
    "74105": ("D'Angelo-Müller, Renji", "rtanaka", "renji@uni.example"),
}
BOOK = "Student,ID,SIS Login ID,SIS User ID,Section,Nim (1)\nPoints Possible,,,,,12\n" + "".join(
    f'"{name}",{id},{login},{email},A,\n' for id, (name, login, email) in PEOPLE.items()
)
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": "# By JOAQUIN NUNEZ (jnunez7)\nWRITTEN ANSWER"},
        {"cell_type": "code", "source": NEARLY, "outputs": [{"text": "/Users/jnunez7/nim"}]},
    ],
    "metadata": {"colab": {"author": "Joaquín Núñez"}},
}
RAISES = """
    # Max Lindqvist, 74103, with help from Adaeze Okafor <adaeze.o@uni.example>
    def best_move(sticks):
        print("Lindqvist was here")
        raise ValueError(max("mlindq", "a"))
"""
WORK = {
    "okaforadaeze_74101_901_AdaezeOkafor_nim.py": f'"""Okafor, Adaeze"""\n{RIGHT}',
    "nunezjoaquin_74102_902_joaquín.ipynb": json.dumps(NOTEBOOK),
    "lindqvistmax_74103_903_mlindq.py": RAISES,
    "haddadranya_74104_904_rhaddad.zip": zipped(
        {
            "Ranya Haddad/main.py": "from haddad_tools import best_move\n",
            "Ranya Haddad/haddad_tools.py": RIGHT,
            "Ranya Haddad/notes.txt": "ranya_haddad s74104, RENJI D’ANGELO Mueller rhaddad2".encode(
                "utf-16"
            ),
            "Ranya Haddad/old.bin": b"\0\1\2\3 Haddad \0\1\2",
        }
    ),
}


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("anonymous"))
    room.wants_lines = True
    room.hand_in(WORK)
    write(room.out / "policy.yaml", STYLE)
    write(room.out / "matches.csv", "student_id,gradebook_id\n74104,74104\n74104,74105\n")
    room.fill(BOOK)
    add_rows(room.out / "rubric.csv", "well-done-adaeze,,,-1,Well done Adaeze")
    rows = ("74101,,,,,well-done-adaeze", "Joaquín Núñez,,,-1,See me Joaquín,,joaquín.ipynb,2")
    add_rows(room.out / "adjustments.csv", *rows, "team:74104,,,,Ranya and Renji: good")
    room.said = room.command("split", "marks", "--markers", "ann", "--out", "packs", "--anonymous")
    room.pack = room.folder / "packs/ann"
    return room


def folded(text):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def all_text(pack):
    """Return the names and contents of all files in a pack, with JSON's escapes written out."""
    paths = [path for path in pack.rglob("*") if path.is_file()]
    texts = [f"{path.relative_to(pack)} {path.read_bytes().decode()}" for path in paths]
    unescaped = re.sub(r"\\u(\w{4})", lambda found: chr(int(found[1], 16)), " ".join(texts))
    return folded(unescaped)


def test_no_byte_of_the_pack_has_a_name_an_id_or_an_address(split):
    text = all_text(split.pack)
    for id, (name, login, email) in PEOPLE.items():
        for secret in (id, login, email, *name.replace("Max", "Lindqvist").split(", ")):
            assert folded(secret) not in text
    assert not re.search("angelo|mu.?ller", text)
    assert "written answer" in text and "raise valueerror(max(" in text


def test_the_command_says_what_is_not_hidden(split):
    assert "inside the code is not hidden" in split.said


def test_rows_come_back_under_the_real_names(split):
    rows = table(split.pack / "grades.csv")
    (raiser,) = (row for row in rows if row["raw_score"] == "0")
    assert re.fullmatch(r"s-[a-z]{5} file-1\.py", f"{raiser['student_id']} {raiser['file']}")
    team = table(split.pack / "adjustments.csv")
    (team,) = (row["student_id"] for row in team if row["student_id"].startswith("team:"))
    new = (f"{raiser['student_id']},,Style,1,Why raise?,,file-1.py,5", f"{team},,Style,2,")
    add_rows(split.pack / "adjustments.csv", *new)
    replace_in(split.pack / "adjustments.csv", "-1,See me", "-2,See me")
    replace_in(split.pack / "rubric.csv", "-1,Well", "-3,Well")
    split.command("merge", "marks", "packs/ann")
    assert split.scores == {"74101": 7, "74102": 6.5, "74103": 1, "74104": 12, "74105": 12}
    assert 'raise ValueError(max("mlindq", "a")) Why raise?' in split.report("74103")
    assert "or None -2 See me Joaquín" in split.report("74102")
    assert "-3 Well done Adaeze" in split.report("74101")
    assert f"{raiser['student_id']}" in split.files["class.html"].decode()


@pytest.mark.parametrize(
    ("name", "text", "hidden"),
    [
        ("王, 小明", "# 作者王小明的作业", "# [hidden]"),
        ("Okafor, Ada", "OkaforA hw3okafor adapt", "[hidden] adapt"),
        ("Lang, Jürgen", r'"J\u00fcrgen" "x\nLang" language', r'"[hidden]" "x\[hidden]" language'),
        ("Okafor, Ada", "# with kmensah", "# with [hidden]"),
    ],
)
def test_a_name_is_hidden_inside_other_text(name, text, hidden):
    result = score_only("task", None, 10, None, "", "")
    own, classmate = Student("1", name), Student("2", "Mensah, Kofi", gradebook_ids=("kmensah",))
    marks = [Mark(own, result), Mark(classmate, result)]
    assert NameHider(marks, lambda mark: []).hider_for(marks[:1])(text) == hidden
