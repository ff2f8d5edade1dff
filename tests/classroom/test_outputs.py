"""The workbook, and the pages in Chromium. Users' text must stay text in all of them."""

import re

import openpyxl
import pytest
from classes import GREEDY, NEARLY, RIGHT, Classroom
from playwright.sync_api import expect
from support import write

SCRIPT = "<script>alert(1)<\\script><img src=x onerror=alert(1)>"
HOSTILE = ["=1+1", "@SUM(1);-2", "<r>&<b>", SCRIPT, "\x1b[2Jclear\nline", "CON", "con"]
SHOUT = "def best_move(n):\n    print('</script><script>alert(1)</script>\\x1b[2J')  # </script>\n"


def gradescope(students):
    files = {"submission_metadata.yml": ""}
    for number, (name, source) in enumerate(students.items()):
        quoted = name.encode("unicode-escape").decode()
        person = f'{{":name": "{quoted}", ":sid": "{quoted}"}}'
        files["submission_metadata.yml"] += f'submission_{number}: {{":submitters": [{person}]}}\n'
        files[f"submission_{number}/solution.py"] = source
    return files


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("class"), uses_ready_made=True)
    students = {"Ada": RIGHT, "Bo": GREEDY, "Cy": GREEDY, "Di": NEARLY, "Ed": b"%PDF-1.4"}
    room.hand_in(gradescope(students | dict.fromkeys(HOSTILE, SHOUT)))
    write(room.folder / "book.csv", "Name,Mark\nAda,\nBo,\nCy,\nDi,\nEd,\nFlo,\n")
    write(room.out / "overrides.csv", "student_id,score,reason\nDi,9,=HYPERLINK(1)\n")
    room.printed = room.run("--gradebook", "book.csv").out
    return room


def test_the_terminal_and_the_csv_hold_only_text(marked):
    assert "\\x1b[2Jclear\\nline" in marked.printed
    assert "\x1b" not in marked.printed + marked.files["grades.csv"].decode()
    assert {"'=1+1", "'@SUM(1);'-2"} <= marked.column("name").keys()
    assert not any(re.match("[-=+@]", cell) for row in marked.rows for cell in row.values())


def test_the_workbook_has_a_row_per_student_and_each_check(marked):
    book = openpyxl.load_workbook(marked.out / "grades.xlsx")
    assert book.sheetnames == ["Grades", "exercise-03", "Attention"]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    totals = {row[0].strip(): row[2:] for row in book["Grades"].values}
    assert (totals["Di"], totals["=1+1"], totals["<r>&<b>"]) == ((9, 9, 8.5), (0,) * 3, (0,) * 3)
    detail = {row[0]: row for row in book["exercise-03"].values}
    assert detail["Student id"][8] == "best_move(6) (of 0.5)"
    assert (detail["Bo"][6], sum(detail["Bo"][8:16])) == ("always-takes-most", 2.5)
    assert (detail["Student id"][16], detail["Bo"][16]) == ("Question from-six", "unanswered")


def test_the_class_page_starts_with_what_needs_attention(marked, page):
    page.goto((marked.out / "class.html").as_uri())
    first = page.locator("section").first
    for words in ("Needs attention", "Not matched (7)", "Ed: solution.py is a PDF", "Flo: Nothing"):
        expect(first).to_contain_text(words)
    expect(page.locator(".mistakes li", has_text="always-takes-most")).to_contain_text(
        re.compile(r"2 students: always-takes-most.*Bo; Cy", re.DOTALL)
    )
    assert page.locator(".distribution span").all_inner_texts() == [
        "8",
        "",
        "2",
        *[""] * 6,
        "1",
        "1",
    ]
    expect(page.locator(".rates tr", has_text="best_move(6)")).to_contain_text("18%")


def test_the_table_sorts_filters_and_leads_to_code_and_failures(marked, page):
    page.goto((marked.out / "class.html").as_uri())
    names = page.locator("#rows td:first-child")
    for _ in range(2):
        page.get_by_role("button", name="Score").click()
    assert names.all_inner_texts()[:3] == ["Ada", "Di", "Bo"]
    page.get_by_label("Filter the table").fill("takes-most")
    expect(names).to_have_text(["Bo", "Cy"])
    for _ in range(2):  # It opens again after it was closed.
        names.get_by_text("Bo").click()
        expect(page.locator("#code")).to_contain_text("return min(3, sticks)")
        expect(page.locator("#findings")).to_contain_text(re.compile(r"test_\w+\.py:\d+: assert"))
        page.keyboard.press("Escape")
        expect(page).to_have_url(re.compile("takes-most$"))
    names.get_by_text("Cy").click()
    page.get_by_text("The student's report").click()
    expect(page.locator("main")).to_contain_text("Report for Cy")
    assert not re.search(r"assert|test_|Bo\b", page.locator("main").inner_text())


def test_the_search_and_the_order_last_through_a_reload_and_back(room, page):
    room.hand_in(gradescope({"Zoë Núñez": GREEDY, "Ann Nunez": RIGHT, "Bo": NEARLY}))
    write(room.out / "overrides.csv", "student_id,score,reason\ncy,9,On paper\n")
    room.fill("ID,Name,Mark\nZoë Núñez,Zoë Núñez,\nAnn Nunez,Ann Nunez,\nBo,Bo,\ncy,Cy,\n")
    page.goto((room.out / "class.html").as_uri())
    expect(page.locator(".exercise")).to_contain_text("3 handed in")
    names = page.locator("#rows td:first-child")
    page.get_by_label("Filter the table").fill("nunez")
    page.get_by_role("button", name="Score").click()
    page.reload()
    expect(names).to_have_text(["Zoë Núñez", "Ann Nunez"])
    names.get_by_text("Zoë").click()
    link = page.url
    expect(page.locator("#findings")).to_contain_text(re.compile(r"expected +\d\s+actual +3"))
    page.get_by_text("The student's report").click()
    page.go_back()
    page.keyboard.press("Escape")
    expect(names).to_have_text(["Zoë Núñez", "Ann Nunez"])
    room.download("late", {"Aaron.py": RIGHT})
    room.grade()
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#who")).to_contain_text("Zoë Núñez")


def test_a_text_entry_can_be_read_and_print_cuts_no_column(room, page):
    entry = "<html><style>p {}</style><body><p>def best_move(n):</p><p>&nbsp; return n &lt; 4</p>"
    room.hand_in({"ada_11_901_solution.py": RIGHT, "bo_12_text.html": entry}, as_zip=True)
    room.grade()
    page.goto((room.out / "class.html").as_uri() + "#student=12&exercise=exercise-03")
    typed = page.locator("#code .lines").first.inner_text()
    assert typed.strip() == "def best_move(n):\n  return n < 4"
    page.keyboard.press("Escape")
    page.set_viewport_size({"width": 600, "height": 900})
    page.emulate_media(media="print")
    last = page.locator("#rows td").last.bounding_box()
    assert last["x"] + last["width"] <= 600


def test_hostile_names_and_output_are_shown_as_text(marked, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((marked.out / "class.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#rows").get_by_role("link", name=SCRIPT).click()
    expect(page.locator("#findings")).to_contain_text("</script><script>alert(1)</script>\\x1b[2J")
    assert page.locator("img").count() == 0
    reports = list((marked.out / "reports").iterdir())
    assert len({path.name.lower() for path in reports}) == len(marked.rows)
    for path in reports:
        page.goto(path.as_uri())
        assert page.locator("script, img").count() == 0


def test_a_large_table_comes_in_pages(room, page):
    room.hand_in({f"s{n}/a.py": RIGHT for n in range(450)}, as_zip=True)
    room.grade()
    page.goto((room.out / "class.html").as_uri())
    expect(page.locator("#shown")).to_have_text("200 of 450 rows")
    for _ in range(2):
        page.get_by_text("Show more").click()
    expect(page.locator("#rows tr")).to_have_count(450)
