"""Times `grade review` in Chromium, from Enter to the next student. Exits 1 on a miss.

Usage: python tests/benchmarks/review.py [STUDENTS]
Every student but the last 120 has been marked in the review already, with points and an item. Half
of the rest are marked one by one. The others get a digit and Enter every 100 ms.
"""

import csv
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from classes_of import hand_in
from harness import GRADE, ROOT, seconds
from playwright.sync_api import sync_playwright

sys.path.append(str(ROOT / "tests"))
from servers import Server

from grader.classroom.decisions import edits
from grader.classroom.decisions.files import ADJUSTMENTS, RowChange, TeacherFiles

MOST_MILLISECONDS, MARKED = 200, 60
SAVE_AND_WAIT = """async () => {
  const [who, began] = [document.getElementById("who"), performance.now()];
  const before = who.textContent;
  const press = new KeyboardEvent("keydown", { key: "Enter", code: "Enter", bubbles: true });
  document.activeElement.dispatchEvent(press);
  while (who.textContent === before) {
    if (performance.now() > began + 10000) throw new Error("The next student did not come.");
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - began;
}"""


def mark_already(marks, count):
    items = "".join(f"i{n},Style,-0.5,Comment {n}\n" for n in range(40))
    (marks / "rubric.csv").write_text(f"item,criterion,points,comment\n{items}")
    rows = [
        {"student_id": f"s{n:05}", "exercise": "exercise-01", **cells}
        for n in range(count)
        for cells in ({"criterion": "Style", "points": "2"}, {"item": f"i{n % 40}"})
    ]
    files = TeacherFiles.read(marks)
    changes = [edits.NewEdit(RowChange(None, row)) for row in rows]
    edits.with_edits(files, ADJUSTMENTS, changes).save_over(files)


def main(count=1000):
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        top = Path(temporary)
        hand_in(top / "class", count)
        (top / "marks").mkdir()
        (top / "marks/policy.yaml").write_text("by_hand: [{name: Style, points: 2}]\n")
        mark_already(top / "marks", count - 2 * MARKED)
        first = seconds([GRADE, "batch", "class", "--out", "marks", "--no-lines"], top, 0)
        began = time.perf_counter()
        with Server("review", "marks", cwd=top) as server:
            starting = time.perf_counter() - began
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.address)
            page.get_by_text("are being compared").wait_for(state="detached")
            page.keyboard.press("3")
            times = []
            for _ in range(MARKED):
                page.get_by_label("Style, of 2: points").fill("2")
                times.append(page.evaluate(SAVE_AND_WAIT))
                time.sleep(0.3)
            typed = [str(number % 3) for number in range(MARKED)]
            page.keyboard.type("".join(f"{digit}\n" for digit in typed), delay=50)
            page.get_by_text("The end of the queue").wait_for()
        with open(top / "marks/adjustments.csv", encoding="utf-8") as file:
            saved = {row["student_id"]: row["points"] for row in csv.DictReader(file)}
        lost = sum(saved.get(f"s{count - MARKED + n:05}") != each for n, each in enumerate(typed))
    middle, high = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    print(f"save and show the next: median {middle:.0f} ms, nine in ten under {high:.0f} ms")
    print(f"it starts in {starting:.1f} s, which is {starting / first:.2f} of the first batch")
    print(f"typed ahead: {lost} of {MARKED} marks were lost or went astray")
    return middle > MOST_MILLISECONDS or lost > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
