"""Helpers for the tests of `grade review`."""

import csv

from playwright.sync_api import expect
from servers import Server
from support import eventually

HEADINGS = ("student_id", "exercise", "criterion", "points", "comment")
MARKUP = "<img src=x onerror=alert(1)>"


def review(room, folder="marks", is_warm=True):
    return Server("review", folder, cwd=room.folder, is_warm=is_warm)


def adjustments(room):
    """Return the rows of `adjustments.csv` without its header, up to their comments."""
    with open(room.out / "adjustments.csv", encoding="utf-8-sig", newline="") as file:
        return [tuple(row[:5]) for row in csv.reader(file)][1:]


def new_remark(student, points="", comment=""):
    """Return the body of a request that adds a remark for a student."""
    cells = dict(zip(HEADINGS, (student, "exercise-03", "", points, comment), strict=True))
    return {"file": "adjustments.csv", "old": None, "new": cells}


def type_into_fields(page, *texts):
    """Type each text, and press Tab between them."""
    for number, text in enumerate(texts):
        if number:
            page.keyboard.press("Tab")
        page.keyboard.type(text)


def expect_dialog_for(page, who):
    expect(page.locator("#who")).to_contain_text(who)


def wait_until(page, condition):
    """Wait for a condition outside the browser. Asking for the title lets Playwright run too."""
    assert eventually(lambda: page.title() and condition())


def open_student(page, server, id):
    page.goto(f"{server.address}#student={id}&exercise=exercise-03")
    expect(page.get_by_label("Style, of 2: points")).to_be_focused()


def press(page, *keys):
    """Press each key. A text that starts with a space is typed instead, without that space."""
    for each in keys:
        if each.startswith(" "):
            page.keyboard.type(each[1:])
        else:
            page.keyboard.press(each)


def expect_end(page):
    expect_dialog_for(page, "The end of the queue")
