"""A whole class is marked by a team in Chromium, from the split to the upload."""

import shutil
import zipfile

from classes import GREEDY, NEARLY, RIGHT, STYLE, table
from playwright.sync_api import expect
from reviewing import expect_dialog_for, expect_end, open_student, press, review
from support import write

NAMES = {"11": "Adaeze", "12": "Bohdan", "13": "Cyrus", "14": "Dilnoza", "15": "Edvard"}
WORK = (RIGHT, GREEDY, f"{GREEDY}# Mine\n", NEARLY, f"{RIGHT}# Mine\n")
BOOK = "Student,ID,Section,Nim (1)\nPoints Possible,,,12\n"
BOOK += "".join(f"{name},{id},A,\n" for id, name in NAMES.items())


def test_a_split_two_markers_a_changed_item_a_resubmission_a_merge_and_the_upload(real_room, page):
    room, packs = real_room, real_room.folder / "packs"
    files = (f"{name.lower()}_{id}_9{id}_nim.py" for id, name in NAMES.items())
    room.hand_in(dict(zip(files, WORK, strict=True)))
    write(room.out / "policy.yaml", STYLE)
    write(room.out / "rubric.csv", "item,criterion,points,comment\nmagic,Style,-0.5,Name the 4\n")
    room.fill(BOOK)
    room.command("split", "marks", "--markers", "ann,tom", "--out", "packs", "--anonymous")
    alias_of = {
        float(row["raw_score"]): row["student_id"] for row in table(packs / "tom/grades.csv")
    }

    # Ann has the group of Bohdan and Cyrus, and Edvard. Tom has Adaeze and Dilnoza.
    with review(room, "packs/ann") as server:
        page.goto(server.address)
        expect(page.locator("h1")).to_contain_text("ann’s pack")
        assert not any(name in page.content() for name in NAMES.values())
        press(page, "2", " 1", "Alt+r", " -1", "Tab", " Look ahead", "Enter")
        expect_end(page)
        press(page, "Escape")
        expect(page.get_by_role("button", name="Still to be marked (1)")).to_be_visible()
        press(page, "3", "Alt+1", "Enter")
        expect_end(page)
        assert (
            server.request("change", {"file": "overrides.csv", "new": {"student_id": "x"}})[0]
            == 400
        )
        assert server.interrupt() == (0, "")
    with review(room, "packs/tom") as server:
        open_student(page, server, alias_of[10])
        expect(page.locator("#decisions")).to_be_hidden()
        press(page, " 0", "Escape")
        expect(page.get_by_role("button", name="Still to be marked (1)")).to_be_visible()
        shutil.copytree(packs / "tom", room.folder / "old")
        open_student(page, server, alias_of[10])
        press(page, " 1", "Escape")
        expect(page.locator("#rows")).to_contain_text("11")
        open_student(page, server, alias_of[8.5])
        press(page, "Alt+l", "End", "Alt+1", "Escape", "Escape")
        expect(page.get_by_role("button", name="Still to be marked (0)")).to_be_visible()
        assert server.interrupt() == (0, "")

    # Meanwhile the teacher marks Adaeze too, and changes the item. Cyrus hands in again.
    with review(room) as server:
        open_student(page, server, "11")
        press(page, " 2", "Escape")
        expect(page.locator("#markers")).to_contain_text("1 of 2")
        page.get_by_label("Item magic: points").fill("-1")
        press(page, "Enter")
        expect(page.get_by_label("Item magic: points")).to_have_attribute("value", "-1")
        server.interrupt()
    room.download("late", {"cyrus_13_999_nim.py": f"{RIGHT}# Better\n"})
    room.grade()
    room.command("split", "marks", "--markers", "ann,tom", "--out", "packs", "--anonymous")
    with review(room, "packs/ann-2") as server:
        page.goto(server.address)
        press(page, "3")
        expect(page.locator("#code")).to_contain_text("# Better")
        press(page, " 2\n")
        expect_end(page)

    shutil.make_archive(room.folder / "ann", "zip", packs, "ann")
    room.command("merge", "marks", "ann.zip", "packs/ann-2", "packs/tom")
    rows = room.files["adjustments.csv"]
    said = room.command("merge", "marks", "packs", "old")
    assert (said.count("no new rows"), said.count("is older than")) == (3, 1)
    assert room.files["adjustments.csv"] == rows
    assert {id: why for id, why in room.column("held").items() if why} == {"11": "markers-differ"}

    with review(room) as server:
        page.goto(server.address)
        expect(page.locator("#markers tbody tr").first).to_contain_text("3 of 3")
        uses = page.locator("#rubric tbody tr").first.locator("td.number")
        expect(uses).to_have_text(["", "2", "1 (33%)", "1 (50%)"])
        press(page, "1")
        expect_dialog_for(page, "Adaeze")
        expect(page.locator("#held")).to_contain_text("`11,exercise-03,Style,1,,,,,tom`")
        press(page, "Backspace", "Escape")
        expect(page.get_by_role("button", name="Needs attention (0)")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="upload-only-ours/book.csv").click()
        cells = [row["Nim (1)"] for row in table(download.value.path())[1:]]
        assert cells == ["11", "2.5", "12", "9.5", "11"]
    with zipfile.ZipFile(room.out / "upload/canvas-feedback.zip") as archive:
        feedback = archive.read("dilnoza_14_914_nim.py").decode()
    assert "or None\n#    >  Style -1 Name the 4\n" in feedback
