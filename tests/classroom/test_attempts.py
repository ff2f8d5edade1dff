"""The attempt that counts gets its mark into the gradebook, and its report into the zip."""

import zipfile

import pytest
from classes import GREEDY, NEARLY, RIGHT
from support import write, zipped

BOOK = 'Student,ID,Section,Nim (1)\nPoints Possible,,,10\n"Chen, Mei",4103,A,\n'
PENALTY = "due: 2026-03-04 23:59\ntimezone: UTC\npenalty_percent: 10\n"


@pytest.mark.parametrize(
    ("policy", "first", "second", "cell"),
    [(PENALTY, NEARLY, NEARLY, "8.5"), ("attempts: best", RIGHT, GREEDY, "10")],
    ids=["the same again, late", "the best"],
)
def test_an_earlier_attempt_that_counts_fills_the_cell(room, policy, first, second, cell):
    write(room.out / "policy.yaml", policy)
    room.download("first", {"chenmei_4103_801_a.py": first})
    room.fill(BOOK)
    room.download("second", {"chenmei_LATE_4103_802_a-1.py": second})
    assert room.cells(BOOK) == {"Nim (1)": {"4103": cell}}
    with zipfile.ZipFile(room.out / "upload/canvas-feedback.zip") as archive:
        assert f"Score: {cell} / 10".encode() in archive.read("chenmei_LATE_4103_802_a-1.py")


@pytest.mark.parametrize("options", [(), ("-e", 3)])
@pytest.mark.parametrize(
    ("name", "content"), [("a-1.py", GREEDY), ("b.py", GREEDY), ("b.zip", zipped({"b.py": GREEDY}))]
)
def test_the_better_of_two_files_in_one_download_is_listed_or_counts(room, options, name, content):
    room.hand_in({"chenmei_4103_801_a.py": RIGHT, f"chenmei_4103_802_{name}": content})
    room.grade(*options)
    assert "An earlier one would get 10" in room.attention("doubtful")["4103"]
    write(room.out / "policy.yaml", "attempts: best")
    room.download("other", {"ashada_4101_803_a.py": RIGHT})  # Mei's files are now the kept ones.
    room.grade()
    assert room.scores == {"4101": 10, "4103": 10}


def test_a_helper_in_the_same_download_is_no_attempt_of_its_own(room):
    files = {"801_solution.py": "from tools import *", "802_tools.py": RIGHT}
    files |= {"803_solution-1.py": "from tools import *\n", "804_tools-1.py": GREEDY}
    room.hand_in({f"chenmei_4103_{name}": text for name, text in files.items()})
    room.grade("-e", 3)
    assert room.scores == {"4103": 2.5}
    write(room.out / "policy.yaml", "attempts: best")
    room.grade()
    assert room.scores == {"4103": 10}
