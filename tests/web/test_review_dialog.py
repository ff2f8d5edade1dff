"""The review's dialog in Chromium: the rubric, lines, whole submissions, and moving about."""

import base64
import json
import shutil

import pytest
from classes import GREEDY, NEARLY, RIGHT, STYLE, Classroom, add_rows, table
from playwright.sync_api import expect
from reviewing import (
    MARKUP,
    adjustments,
    expect_dialog_for,
    expect_end,
    open_student,
    press,
    review,
    wait_until,
)
from support import STOPS_EARLY, eventually, run, write, zipped

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
OUTPUTS = [
    {"text": ["\x1b[31mprinted\x1b[0m ", MARKUP]},
    {"data": {"image/png": base64.b64encode(PNG).decode(), "text/html": MARKUP}},
    {"data": {"image/png": base64.b64encode(b"<svg onload=alert(1)>").decode()}},
    {"data": {"image/svg+xml": "<svg onload=alert(1)>", "application/javascript": "alert(1)"}},
]
PROSE = f"# My **answer**\n{MARKUP} [link](javascript:alert(1)) ![](http://far.invalid/a.png)"
CELLS = [
    {"cell_type": "markdown", "source": f"{PROSE}\n</script><script>alert(1)</script>"},
    {"cell_type": "code", "source": "%time 1\nx = 1", "outputs": OUTPUTS},
    {"cell_type": "code", "source": NEARLY},
]
WORK = {
    "ada.py": RIGHT,
    "bo.py": f"# A comment\n{NEARLY}",
    "cy.ipynb": json.dumps({"cells": CELLS}),
    "di.zip": zipped({"a.py": GREEDY, "essay.pdf": b"%PDF-1", "plot.png": PNG, "x.html": MARKUP}),
    "ed.zip": zipped({"a.py": RIGHT, **{f"data/{n}.txt": f"text {n}" for n in range(7)}}),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("class"))
    room.wants_lines = True
    room.hand_in(WORK)
    write(room.out / "policy.yaml", STYLE)
    room.grade()
    return room


@pytest.fixture
def marks(graded, tmp_path):
    shutil.copytree(graded.folder, tmp_path, dirs_exist_ok=True)
    room = Classroom(tmp_path)
    room.wants_lines = True
    return room


def given(room):
    """Return whom each row of adjustments.csv is for, its item, its file and its line."""
    rows = table(room.out / "adjustments.csv")
    return [(row["student_id"], row["item"], row["file"], row["line"]) for row in rows]


def test_a_remark_becomes_an_item_that_a_key_gives_and_one_edit_changes_for_all(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        press(
            page, "Alt+r", "Shift+Tab", " S", "Tab", " -0.5", "Tab", f" Name it {MARKUP}", "Enter"
        )
        press(page, "Alt+1", "Enter", " 1", "Alt+1", "Enter", "Alt+1", "Alt+1", " 2", "Enter")
        expect_dialog_for(page, "ed")
        expect(page.locator("#reuse li").first).to_contain_text(f"Style −0.5Name it {MARKUP}3×")
        assert [row[:2] for row in given(marks) if row[1]] == [
            (id, "name-it-img") for id in ("ada", "bo", "cy")
        ]
        press(page, "Alt+ArrowUp", "Alt+ArrowUp")
        expect(page.locator(".with-items")).to_have_text("With its items: 0.5 of 2")
        expect(page.get_by_label("Item: points")).not_to_be_editable()
        page.get_by_label("Edit this item for all 3").click()
        page.get_by_label("Item: points").fill("-1")
        press(page, "Escape")
        expect(page.get_by_label("Item name-it-img: points")).to_have_value("-1")
        page.get_by_label("Item name-it-img: comment").fill("Use a constant")
        press(page, "Enter")
        wait_until(page, lambda: b"Use a constant" in marks.files["rubric.csv"])
        server.interrupt()
    assert marks.column("hand_points") == {"ada": "1", "bo": "1", "cy": "0", "di": "2", "ed": "0"}
    assert "-1 Use a constant" in marks.report("bo")


def test_undo_takes_back_a_new_remark_with_its_item(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        press(page, "Alt+r", " -1", "Tab", " Slow", "Enter", "Alt+z")
        expect(page.locator("#marking .status")).to_contain_text("Undone")
    assert (given(marks), table(marks.out / "rubric.csv")) == ([], [])


def test_typed_points_are_kept_when_an_item_or_an_earlier_comment_is_chosen(marks, page):
    add_rows(marks.out / "rubric.csv", "slow,,,-1,Slow")
    add_rows(marks.out / "adjustments.csv", "ed,,Style,0.5,Dense")
    with review(marks) as server:
        open_student(page, server, "ada")
        press(page, " 2", "Alt+2", "Enter", " 2", "Alt+r", " -3", "Alt+1", "Enter")
        expect_dialog_for(page, "cy")
        server.interrupt()
    assert (marks.scores["ada"], marks.scores["bo"]) == (12, 7.5)
    assert (marks.column("comment")["ada"], marks.column("comment")["bo"]) == (
        "Style: Dense",
        "Slow",
    )


def test_comments_go_on_lines_by_mouse_and_by_keyboard_and_on_each_suspect_line(marks, page):
    with review(marks) as server:
        open_student(page, server, "cy")
        page.locator(".line", has_text="x = 1").click()
        press(page, " Unused", "Enter", "End", "ArrowUp", "Enter", " Good name", "Enter", "Escape")
        press(page, " 2", "Enter")
        expect_dialog_for(page, "di")
        with page.expect_event("load"):  # The page reloads once its dialog has closed.
            press(page, "Alt+l", "ArrowDown", "Alt+2", "Escape", "Escape")
        page.goto(f"{server.address}#group={marks.column('group')['bo']}")
        expect_dialog_for(page, "2 students")
        press(page, "Alt+r", "Tab", " And if you have lost?", "Alt+u", "Alt+r")
        expect(page.locator(".marked + .pinned")).to_contain_text("And if you have lost?")
        server.interrupt()
    assert [row for row in given(marks) if row[1]] == [
        ("cy", "item-unused", "cy.ipynb", "2"),
        ("cy", "good-name", "cy.ipynb", "3"),
        ("di", "good-name", "di.zip/a.py", "2"),
        (f"group:{marks.column('group')['bo']}", "and-if-you", "", "suspect"),
    ]
    assert "2 x = 1 Unused" in marks.report("cy")
    assert "3 return sticks % 4 or None And if you have lost?" in marks.report("bo")


@pytest.mark.parametrize("is_live", [True, False], ids=["review", "class page"])
def test_a_whole_submission_is_shown_as_text_and_pictures(marks, page, is_live):
    """The `page` fixture fails on any alert, and on any request to another machine."""
    code = page.locator("#code")
    with review(marks) as server:
        address = server.address if is_live else (marks.out / "class.html").as_uri()
        page.goto(f"{address}#student=cy&exercise=exercise-03")
        expect(code.locator("h1 strong")).to_have_text("answer")
        expect(code.locator(".prose")).to_contain_text(PROSE.partition("\n")[2])
        expect(code.locator(".saved")).to_have_text(f"printed {MARKUP}")
        expect(code.locator(".marked")).to_have_attribute("data-shown", "2")
        expect(code.locator("img")).to_have_js_property("naturalWidth", 1)
        expect(code.locator("svg, script, .prose a")).to_have_count(0)
        page.goto(f"{address}#student=di&exercise=exercise-03")
        expect(code).to_contain_text("This is a PDF.")
        expect(code.locator(".line").last).to_have_text(MARKUP)
        expect(code.locator("img")).to_have_count(1)


def test_many_files_are_folded_and_any_can_be_opened_or_downloaded(marks, page):
    with review(marks) as server:
        open_student(page, server, "ed")
        expect(page.locator(".file[open]")).to_have_count(1)
        last = page.locator(".file").last
        last.locator("summary").click(position={"x": 5, "y": 5})
        expect(last.locator(".line")).to_have_text("text 6")
        with page.expect_download() as download:
            last.get_by_text("Download").click()
        assert download.value.path().read_text() == "text 6"
        assert server.request("handed-in?student=ed&exercise=exercise-03&name=../x")[0] == 404


def test_an_invalid_edit_can_be_corrected_or_discarded(marks, page):
    points = page.get_by_label("Style, of 2: points")
    with review(marks) as server:
        page.goto(server.address)
        press(page, "3", " 3", "Tab", " Keep this")
        page.get_by_role("button", name="Close").click()
        expect(page.locator("#marking .status")).to_contain_text("takes 0 to 2 points")
        page.go_back()
        expect(page).to_have_url(f"{server.address}#student=ada&exercise=exercise-03")
        points.fill("2")
        press(page, "Enter", " 7", "Enter")
        page.get_by_role("button", name="Discard this edit").click()
        expect(points).to_have_value("")
        press(page, "Enter")
        expect_dialog_for(page, "cy")
    assert adjustments(marks) == [("ada", "exercise-03", "Style", "2", "Keep this")]


def test_keys_that_are_typed_ahead_reach_their_students_and_none_after_the_last(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        page.route("**/change", lambda route: (page.wait_for_timeout(150), route.continue_()))
        press(page, " 1\n2\n0,5", "Tab", " Déjà vux", "Backspace", " \n0\n1\n2\n2\n")
        expect_end(page)
    assert [(row[0], *row[3:]) for row in adjustments(marks)] == [
        ("ada", "1", ""),
        ("bo", "2", ""),
        ("cy", "0,5", "Déjà vu"),
        ("di", "0", ""),
        ("ed", "1", ""),
    ]


def test_keys_after_an_invalid_edit_are_listed_and_go_to_nobody(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        waiting = []
        page.route("**/change", lambda route: waiting.append(route), times=1)
        press(page, " 9\n1\n")
        wait_until(page, lambda: waiting)
        waiting[0].continue_()
        expect(page.locator("#marking .status")).to_contain_text("were not used: 1 Enter")
        expect(page.get_by_label("Style, of 2: points")).to_have_value("9")
    assert adjustments(marks) == []


def test_a_queue_survives_a_reload_and_the_back_button(marks, page):
    add_rows(marks.out / "adjustments.csv", "bo,,Style,1,")
    with review(marks) as server:
        page.goto(server.address)
        press(page, "3", " 1\n")
        expect(page.locator("#place")).to_have_text("2 of 4")
        page.reload()
        expect(page.locator("#place")).to_have_text("2 of 4")
        page.locator("#about").get_by_role("link", name="Group").click()
        expect_dialog_for(page, "2 students")
        page.go_back()
        expect(page.locator("#place")).to_have_text("2 of 4")
        expect_dialog_for(page, "cy")


def test_the_table_keeps_its_place_after_student_250(room, page):
    room.hand_in({f"s{number:03}.py": RIGHT for number in range(1, 261)})
    write(room.out / "policy.yaml", STYLE)
    room.grade()
    with review(room) as server:
        open_student(page, server, "s250")
        press(page, " 1", "Escape")
        row = page.locator("#rows tr", has_text="s250")
        expect(row).to_contain_text("11")  # The page has reloaded.
        expect(row.get_by_role("link")).to_be_focused()
        expect(row).to_be_in_viewport()


def test_new_work_replaces_the_open_code_and_a_save_does_not_count_as_seeing_it(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        press(page, " 1")
        marks.download("late", {"ada.py": f"{GREEDY}# Second try\n"})
        assert eventually(lambda: marks.run().status == 0)
        wait_until(page, lambda: server.ask("state")["isUpToDate"])
        press(page, "Tab")
        expect(page.locator("#code")).to_contain_text("# Second try")
        expect(page.locator("#held")).to_contain_text("There is new work since")


def test_the_page_has_the_due_date_the_changes_and_the_policy_to_edit(marks, page):
    add_rows(marks.out / "adjustments.csv", "ada,,Style,1,")
    marks.grade()
    with review(marks) as server:
        page.goto(server.address)
        page.get_by_text("Changed marks (1)").click()
        expect(page.locator("#changes")).to_contain_text("marks by hand")
        page.get_by_text("Policy: due date").click()
        page.get_by_label("policy.yaml").fill(f"{STYLE}due: 2026-03-04\n")
        page.get_by_role("button", name="Save the policy").click()
        expect(page.locator("#policy .status")).to_contain_text("needs a zone")
        page.get_by_label("policy.yaml").fill(f"{STYLE}due: 2026-03-04\ntimezone: UTC\n")
        page.get_by_role("button", name="Save the policy").click()
        expect(page.locator("#due")).to_contain_text("is due on 2026-03-04 23:59 UTC")
        assert server.request("policy", {"digest": "stale", "text": ""})[0] == 409
        page.get_by_role("link", name="bo", exact=True).first.click()
        expect(page.locator("#held")).to_have_text("Held back. No points yet for Style.")


def test_seen_takes_a_notice_about_files_off_the_list(room, page):
    room.hand_in({"ada_11_901_a.py": RIGHT, "bo_12_text.html": "<html>def best_move</html>"})
    room.grade()
    with review(room) as server:
        page.goto(server.address)
        press(page, "1", "Alt+s", "Escape")
        expect(page.locator("#attention")).to_contain_text("Seen (1)")
        expect(page.locator("#attention")).not_to_contain_text("Files (1)")


LOWEST_CONTRAST = """(selector) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (each) =>
    each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : [];
  const ratios = [...document.querySelectorAll(selector)].flatMap((line) =>
    ["", "keyword", "literal", "remark", "defined"].map((className) => {
      const token = line.appendChild(Object.assign(document.createElement("span"), { className }));
      const [text, back] = [luminance([getComputedStyle(token).color]), luminance(behind(token))];
      return Math.max(text / back, back / text);
    }));
  return ratios.length ? Math.min(...ratios) : 0;
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_code_has_a_contrast_of_4_5_on_the_suspect_line_and_on_shared_parts(marks, page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{(marks.out / 'class.html').as_uri()}#student=bo&exercise=exercise-03")
    expect(page.locator(".marked")).to_be_visible()
    assert page.evaluate(LOWEST_CONTRAST, ".line") >= 4.5
    marks.download("copies", {"a.py": STOPS_EARLY, "b.py": STOPS_EARLY})
    page.set_content(run("compare", "copies", "--format", "html", cwd=marks.folder).out)
    for part in range(4):
        page.locator(".shared").first.evaluate(f"line => line.className = 'shared part-{part}'")
        assert page.evaluate(LOWEST_CONTRAST, ".shared") >= 4.5


def typed_ahead(page, *keys):
    """Press keys while a save is held up, so that all of them have to wait."""
    waiting = []
    page.route("**/change", lambda route: waiting.append(route), times=1)
    press(page, " 2\n", *keys)
    wait_until(page, lambda: waiting)
    waiting[0].continue_()


def test_editing_keys_work_when_they_are_typed_ahead(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        remark = "Alt+r", "Shift+Tab", "ArrowDown", "Tab", " -0.5", "Tab", " no", "Control+a"
        edits = " ac wrong", "Control+Backspace", "Backspace", "ArrowLeft", " b", "Home", " >"
        typed_ahead(page, *remark, *edits, "Enter", " 1", "PageDown", "Enter")
        expect(page.locator("#marking .status")).to_contain_text("not used: PageDown Enter")
        expect_dialog_for(page, "cy")
    assert [list(row.values())[2:] for row in table(marks.out / "rubric.csv")] == [
        ["Style", "-0.5", ">abc"]
    ]


def test_points_and_comment_can_be_typed_in_either_box_and_a_found_item_is_chosen(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        press(page, "Alt+l", "Enter", " -1", "Tab", " Name this number", "Enter", "Alt+ArrowDown")
        press(page, "Alt+r", " this num")
        expect(page.locator("#search-hint")).to_be_visible()
        press(page, "ArrowDown", "Enter", "Enter")
        expect_dialog_for(page, "cy")
    assert [row["points"] for row in table(marks.out / "rubric.csv")] == ["-1"]
    assert [row[:2] for row in given(marks)] == [(id, "name-this-number") for id in ("ada", "bo")]


def test_a_team_is_marked_once_and_a_member_can_get_more(room, page):
    room.hand_in({"owls.py": RIGHT, "cy.py": RIGHT})
    write(room.out / "policy.yaml", STYLE)
    write(room.out / "matches.csv", "student_id,gradebook_id\nowls,ada\nowls,bo\n")
    room.fill("ID,Nim\nada,\nbo,\ncy,\n")
    with review(room) as server:
        page.goto(server.address)
        press(page, "3")
        expect(page.locator("#team")).to_contain_text("For the whole team: ada; bo")
        press(page, " 1", "Alt+m", " 2\n0\n")
        expect_end(page)
        server.interrupt()
    assert room.scores == {"ada": 12, "bo": 11, "cy": 10}


def test_going_on_from_work_that_has_been_replaced_shows_the_new_work_first(marks, page):
    with review(marks) as server:
        open_student(page, server, "ada")
        press(page, " 1")
        marks.download("late", {"ada.py": f"{GREEDY}# Second try\n"})
        assert eventually(lambda: marks.run().status == 0)
        wait_until(page, lambda: server.ask("state")["isUpToDate"])
        press(page, "Enter")
        expect(page.locator("#marking .status")).to_contain_text("New work has come")
        expect(page.locator("#code")).to_contain_text("# Second try")
