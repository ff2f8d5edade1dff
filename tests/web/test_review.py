"""Tests `grade review` with the real server, in Chromium and with plain HTTP requests."""

import contextlib
import http.client
import random
import re
import shutil
import threading
import time

import pytest
from classes import GREEDY, NEARLY, RIGHT, Classroom
from playwright.sync_api import expect
from reviewing import (
    HEADINGS,
    MARKUP,
    adjustments,
    expect_dialog_for,
    new_remark,
    open_student,
    review,
    type_into_fields,
    wait_until,
)
from support import STOPS_EARLY, eventually, run, write


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    """A folder with a class that has been graded, and a spare copy of that folder.

    The class is really graded, because programs fall into the same group only under the same seed.
    """
    room = Classroom(tmp_path_factory.mktemp("class"))
    room.hand_in({"ada.py": RIGHT, "bo.py": f"{GREEDY}# {MARKUP}\n", "cy.py": GREEDY})
    room.hand_in({"di.py": NEARLY, "eddy.py": RIGHT})
    write(room.out / "policy.yaml", "by_hand: [{name: Style, points: 2}]\n")
    room.wants_lines = True
    room.fill("ID,Name,Mark\nada,Ada,\nbo,Bo,\ncy,Cy,\ndi,Di,\ne5,Ed Ek,\n")
    return room.folder, shutil.copytree(room.folder, tmp_path_factory.mktemp("spare") / "class")


@pytest.fixture
def marks(graded_class):
    """A fresh copy of the graded class, at the path that its marks folder has stored."""
    folder, spare = graded_class
    shutil.rmtree(folder)
    shutil.copytree(spare, folder)
    room = Classroom(folder)
    room.wants_lines = True
    return room


def test_a_whole_marking_by_keyboard_with_a_restart(marks, page):
    keys = page.keyboard
    with review(marks) as server:
        page.goto(server.address)
        keys.press("1")
        expect_dialog_for(page, "eddy")
        page.get_by_label("Match: gradebook_id").fill("e5")
        keys.press("Escape")
        expect(page.get_by_role("button", name="Needs attention (0)")).to_be_visible()

        keys.press("2")
        expect_dialog_for(page, "2 students")
        expect(page.locator("#code .keyword").first).to_have_text("def")
        expect(page.locator("#code")).to_contain_text(MARKUP)
        expect(page.locator("#findings")).to_contain_text(re.compile(r"expected +1\s+actual +3"))
        type_into_fields(page, "1", f"=Try five {MARKUP}\n")
        expect_dialog_for(page, "1 student,")
        expect(page.locator("#code .marked")).to_contain_text("return sticks % 4 or None")
        keys.press("Tab")
        keys.type("five")
        keys.press("Alt+1")
        expect(page.get_by_label("Style, of 2: points")).to_have_value("1")
        keys.press("Enter")
        keys.press("Escape")
        expect(page.get_by_role("button", name="Still to be marked (2)")).to_be_visible()
        assert server.interrupt() == (0, "")
    assert marks.scores == {"ada": 10, "bo": 3.5, "cy": 3.5, "di": 9.5, "eddy": 10}

    with review(marks) as server:
        page.goto(server.address)
        keys.press("3")
        expect_dialog_for(page, "ada")
        keys.type("7\n")
        expect(page.locator("#marking .status")).to_contain_text("takes 0 to 2 points")
        page.get_by_label("Style, of 2: points").fill("0")
        keys.press("Enter")
        expect_dialog_for(page, "eddy")
        keys.press("Alt+z")
        expect_dialog_for(page, "ada")
        expect(page.get_by_label("Style, of 2: points")).to_have_value("")
        keys.type("1,5\n")
        expect_dialog_for(page, "eddy")
        page.get_by_label("Override: score").fill("6")
        page.get_by_label("Override: reason").fill("Private")
        keys.press("Enter")
        keys.press("Escape")
        expect(page.get_by_role("button", name="Still to be marked (0)")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="upload/book.csv").click()
        expected = "ID,Name,Mark\nada,Ada,11.5\nbo,Bo,3.5\ncy,Cy,3.5\ndi,Di,9.5\ne5,Ed Ek,6\n"
        assert download.value.path().read_text() == expected
        page.goto(f"{server.address}reports/di.html")
        expect(page.locator(".comment")).to_have_text(f"=Try five {MARKUP}")
    assert [row[4] for row in adjustments(marks)] == [f"'=Try five {MARKUP}"] * 2 + [""]
    assert ("ada", "exercise-03", "10", "11.5", "marks by hand") in marks.changes


def test_two_tabs_follow_each_other_and_neither_overwrites_the_other(marks, page):
    other = page.context.new_page()
    with review(marks) as server:
        for each in (page, other):
            open_student(each, server, "ada")
        type_into_fields(page, "1", "")
        expect(other.get_by_label("Style, of 2: points")).to_have_value("1")
        other.get_by_label("Style, of 2: comment").fill("Typed here")
        page.get_by_label("Style, of 2: points").fill("2")
        page.keyboard.press("Tab")
        wait_until(page, lambda: adjustments(marks)[0][3] == "2")
        other.keyboard.press("Enter")
        expect(other.locator("#marking .status")).to_contain_text("You had typed: 1 Typed here")
        expect(other.get_by_label("Style, of 2: points")).to_have_value("2")
    assert adjustments(marks) == [("ada", "exercise-03", "Style", "2", "")]


def test_an_edit_in_a_spreadsheet_is_kept_and_so_is_a_row_that_it_dropped(marks, page):
    path = marks.out / "adjustments.csv"
    sheet = "Student_id;Criterion;Points;Comment;Mine\r\nbo;Style;1,5;Déjà vu;x\r\n"
    with review(marks) as server:
        open_student(page, server, "ada")
        path.write_bytes(sheet.encode("cp1252"))
        type_into_fields(page, "2", "Très bien\n")
        expect_dialog_for(page, "bo")
        expect(page.get_by_label("Style, of 2: comment")).to_have_value("Déjà vu")
        wider = sheet.replace("Mine", "Mine;exercise")
        both = f"{wider}ada;Style;2;Très bien;;exercise-03\r\n".encode("utf-8-sig")
        assert path.read_bytes() == both
        path.write_bytes(sheet.encode("cp1252"))  # The spreadsheet saves its older copy.
        page.locator("#marking").get_by_role("button", name="Put them back").click()
        wait_until(page, lambda: path.read_bytes() == both)
        path.write_bytes(both + b"cy;;lots;\r\n")
        expect(page.locator("#marking .alerts")).to_contain_text("adjustments.csv:4")
        assert server.request("change", new_remark("di", "1"))[0] == 400
        assert path.read_bytes() == both + b"cy;;lots;\r\n"


def test_an_edit_that_is_lost_after_the_review_has_ended_is_found_by_the_next(marks, page):
    path = marks.out / "adjustments.csv"
    stale = path.read_text() + "ada,,Style,1,From the spreadsheet\n"
    with review(marks) as server:
        server.ask("change", new_remark("ada", "-1", "From the review"))
        server.interrupt()
    path.write_text(stale)
    marks.grade()
    assert "From the review" in marks.held["ada"]
    with review(marks) as server:
        page.goto(server.address)
        page.locator("#bar").get_by_role("button", name="Put them back").click()
        wait_until(page, lambda: len(adjustments(marks)) == 2)
        server.interrupt()
    assert (marks.scores["ada"], marks.column("held")["ada"]) == (10, "")


def test_a_groups_points_are_offered_for_later_work_and_taken_with_one_key(marks, page):
    group = marks.column("group")["bo"]
    write(marks.out / "adjustments.csv", f"{','.join(HEADINGS)}\ngroup:{group},,Style,1.5,Dense\n")
    marks.download("late", {"di.py": GREEDY + "# Second try\n"})
    marks.grade()
    with review(marks) as server:
        open_student(page, server, "di")
        expect(page.locator(".earlier")).to_contain_text("Take 1.5 of 2")
        page.keyboard.press("Alt+t")
        wait_until(page, lambda: len(adjustments(marks)) == 2)
        server.interrupt()
    assert (marks.scores["di"], marks.column("comment")["di"]) == (4, "Style: Dense")


def test_a_row_is_about_the_work_on_the_page_even_if_a_run_has_brought_more(marks, page):
    group = marks.column("group")["bo"]
    with review(marks) as server:
        page.goto(f"{server.address}#group={group}")
        expect_dialog_for(page, "2 students")
        marks.download("late", {"di.py": GREEDY + "# Second try\n"})
        assert eventually(lambda: marks.run().status == 0)  # The review may hold the store.
        type_into_fields(page, "1\n")
        expect(page.locator(".status").first).to_contain_text("Saved in adjustments.csv")
        assert len(adjustments(marks)) == 1

        page.goto("about:blank")
        open_student(page, server, "ada")
        page.keyboard.press("Alt+s")
        expect(page.get_by_label("Seen")).to_be_checked()
        marks.download("later", {"ada.py": RIGHT + "# Tidied\n"})
        assert eventually(lambda: marks.run().status == 0)
        expect(page.locator("#code")).to_contain_text("# Tidied", timeout=20_000)
        expect(page.get_by_label("Seen")).not_to_be_checked()
        page.keyboard.press("Alt+s")
        expect(page.get_by_label("Seen")).to_be_checked()
        server.interrupt()
    assert [marks.column("hand_points")[id] for id in ("bo", "cy", "di")] == ["1", "1", "0"]


def test_an_extension_is_given_and_a_similar_pair_is_shown(room, page):
    for id in (1, 2):
        room.hand_in({f"{id}-7 - Student {id} - Mar 6, 2026 1100 AM/a.py": STOPS_EARLY})
    write(room.out / "policy.yaml", "due: 2026-03-04\ntimezone: UTC\npenalty_percent: 50\n")
    room.grade("-e", 7)
    with review(room, is_warm=False) as server:  # This runs both kinds of job in new interpreters.
        page.goto(server.address)
        page.locator("#similar").get_by_role("link", name="Student 1 (1) and Student 2 (2)").click()
        expect(page.locator(".shared").first).to_be_visible()
        page.goto(f"{server.address}#student=1&exercise=exercise-07")
        page.get_by_text("Override, extension or match").click()
        page.get_by_label("Extension: until").fill("2 days")
        page.keyboard.press("Enter")
        expect_dialog_for(page, "Student 2")
        assert server.interrupt() == (0, "")
    assert room.column("late") == {"1": "no", "2": "yes"}
    assert room.scores["1"] > room.scores["2"] == 0


def test_a_request_without_the_token_or_from_elsewhere_is_refused(marks):
    with review(marks) as server:
        before, change = marks.files, new_remark("ada", "1")
        refused = [
            server.request("/"),
            server.request("/grades.csv"),
            server.request("/wrong/change", change),
            server.request("", Host=f"localhost:{server.port}"),
            server.request("change", change, Host="other.invalid"),
            server.request("change", change, Origin="http://other.invalid"),
            server.request("change", change, Origin="null"),
        ]
        assert [status for status, _ in refused] == [403] * 7
        for path in ("results.sqlite", "../book.csv", "%2e%2e/book.csv", "similar/1"):
            assert server.request(path)[0] == 404
        for body in ([], {"file": "../x.csv"}, change | {"new": {"points": 1}}):
            assert server.request("change", body)[0] == 400
        assert marks.files == before
        assert server.request("change", change, Origin=server.address.rsplit("/", 2)[0])[0] == 200
        busy = run("review", "marks", "--port", server.port, cwd=marks.folder)
        assert (busy.status, f"Port {server.port} cannot be used" in busy.err) == (2, True)


def test_a_folder_that_no_batch_wrote_is_refused(tmp_path):
    done = run("review", "nowhere", "--no-browser", cwd=tmp_path)
    assert (done.status, "grade batch" in done.err, list(tmp_path.iterdir())) == (2, True, [])


def test_killing_the_server_during_saves_damages_nothing(marks):
    chance, saved = random.Random(1), []

    def save_on_and_on(server):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                comment = f"{chance.random()} {'x' * 500}"
                server.ask("change", new_remark("bo", comment=comment))
                saved.append(comment)

    for _ in range(4):
        with review(marks) as server:
            count = len(saved)
            (saving := threading.Thread(target=save_on_and_on, args=[server])).start()
            assert eventually(lambda count=count: len(saved) > count + 2)
            time.sleep(chance.uniform(0, 0.1))
        saving.join()
        written = [row[4] for row in adjustments(marks)]
        assert set(saved) <= set(written) and all(each.endswith("x" * 500) for each in written)
    marks.grade()
    assert marks.column("comment")["bo"].split(" | ") == written
    assert not [name for name in marks.files if name.startswith(".") or name.startswith("kept")]


def test_a_members_override_leaves_the_teams_as_it_is(room, page):
    room.hand_in({"owls.py": GREEDY})
    write(room.out / "policy.yaml", "by_hand: [{name: Style, points: 2}]\n")
    write(room.out / "matches.csv", "student_id,gradebook_id\nowls,ada\nowls,bo\n")
    write(room.out / "overrides.csv", "student_id,score,reason\nowls,8,Shown\n")
    room.fill("ID,Nim\nada,\nbo,\n")
    with review(room) as server:
        page.goto(f"{server.address}#student=ada&exercise=exercise-03")
        expect(page.get_by_label("Override for all of owls: score")).to_have_value("8")
        page.get_by_label("Override: score").focus()
        type_into_fields(page, "5", "Did little\n")
        assert eventually(lambda: b"Did little" in room.files["overrides.csv"])
        server.interrupt()
    assert room.scores == {"ada": 5, "bo": 8}
