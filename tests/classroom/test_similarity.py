"""Tests `grade compare`, and the scoring of similar programs."""

import json
import re
from itertools import combinations
from unittest.mock import ANY

import pytest
from classes import GREEDY, NEARLY, RIGHT, reference, starter
from disguises import disguised
from playwright.sync_api import expect
from support import ROOT, STOPS_EARLY, notebook, run, write, zipped

from grader.classroom.similarity import features
from grader.classroom.similarity.scoring import Scorer
from grader.course.languages.source import Source

BY_SETS = """\
def best_move(board):
    mine = frozenset(i for i, c in enumerate(board) if c == "X")
    yours = frozenset(i for i, c in enumerate(board) if c == "O")
    if len(mine) > len(yours):
        mine, yours = yours, mine
    magic = [2, 7, 6, 9, 5, 1, 4, 3, 8]
    while True:
        try:
            return sorted(set(range(9)) - mine - yours, key=magic.__getitem__).pop()
        except IndexError:
            break
"""
JAVA = """\
import java.util.Scanner;
public class Main {
    // Counts the steps.
    static int steps(long n) {
        int count = 0;
        while (n != 1) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; count++; }
        return count;
    }
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int limit = in.nextInt(), best = 1;
        for (int i = 1; i <= limit; i++) { if (steps(i) > steps(best)) best = i; }
        System.out.println("Longest: " + best + " with " + steps(best));
    }
}
"""
JAVA_COPY = """\
public class Mine
{
  public static void main(String[] a)
  {
    Scanner keys = new Scanner(System.in); /* read it */
    int top = keys.nextInt(), champion = 1;
    for (int k = 1; k <= top; k++)
      if (length(k) > length(champion))
      {
        champion = k;
      }
    System.out.println("The winner is " + champion + ", steps: " + length(champion));
  }
  private static int length(long v)
  {
    int c = 0;
    while (v != 1)
    {
      v = v % 2 == 0 ? v / 2 : 3 * v + 1;
      c++;
    }
    return c;
  }
}
"""
JAVA_OTHER = """\
public class Main {
    static Map<Long, Integer> known = new HashMap<>(Map.of(1L, 0));
    static int of(long x) {
        if (!known.containsKey(x)) known.put(x, 1 + of((x & 1) > 0 ? x * 3 + 1 : x >> 1));
        return known.get(x);
    }
    public static void main(String[] args) {
        var most = LongStream.rangeClosed(1, Long.parseLong(args[0])).boxed();
        System.out.printf("%d%n", most.max(Comparator.comparing(Main::of)).get());
    }
}
"""


def compare(room, *options, format="json"):
    done = run("compare", room.source, "--format", format, *options, cwd=room.folder)
    assert done.status == 0
    return done


def flagged(room, *options):
    """Run `grade compare`, and return the two ids of each flagged pair."""
    return {(e["a"], e["b"]) for e in compare(room, *options).json["pairs"] if e["flagged"]}


def test_a_copy_is_seen_through_names_comments_layout_and_order_and_so_is_the_reference(room):
    mine = disguised(STOPS_EARLY, kept=["best_move"])
    copied = disguised(reference(7), kept=["best_move"])
    room.hand_in({"ada.py": STOPS_EARLY, "bo.ipynb": notebook(mine), "cy/solution.py": copied})
    room.hand_in({"di.py": BY_SETS, "ed.py": starter(7), "flo.py": starter(7), "gus.pdf": "%PDF-1"})
    assert flagged(room, "-e", 7) == {("ada", "bo"), ("cy", "reference")}
    report = compare(room, "-e", 7, "--all").json
    assert (report["schema"], report["not_compared"]) == (1, ["gus"])
    students = ["ada", "bo", "cy", "di", "ed", "flo", "reference"]
    assert sorted((e["a"], e["b"]) for e in report["pairs"]) == list(combinations(students, 2))
    assert all(0 <= each["similarity"] <= 1 for each in report["pairs"])
    assert {each["exercise"] for each in report["pairs"]} == {"exercise-07"}
    assert flagged(room) == {("ada", "bo")}


def test_brackets_and_commas_that_change_nothing_are_layout():
    plain, wordy = "a, b = f(x for x in y), [1]", "(p, q) = (g((i for i in z)), [\n  1,\n])"
    one, other = (features.extract([Source("a.py", each)]) for each in (plain, wordy))
    assert one.structure == other.structure


def test_java_is_compared_too_without_an_exercise_or_a_jdk(room):
    room.hand_in({"a/Main.java": JAVA, "b/Mine.java": JAVA_COPY, "c/Main.java": JAVA_OTHER})
    done = run("compare", "class", "--format", "json", cwd=room.folder, env={"PATH": ""})
    assert [(each["a"], each["b"]) for each in done.json["pairs"]] == [("a", "b")]


def test_equal_answers_to_a_short_exercise_are_not_flagged(room):
    room.hand_in({f"s{n}.py": [RIGHT, GREEDY, NEARLY][n % 3] for n in range(6)})
    assert flagged(room, "-e", 3) == set()


def test_what_much_of_the_class_has_counts_for_little(room):
    room.hand_in({f"s{n:02}.py": STOPS_EARLY for n in range(2)} | {"other.py": BY_SETS})
    assert flagged(room) == {("s00", "s01")}
    room.hand_in({f"s{n:02}.py": STOPS_EARLY for n in range(40)})
    assert flagged(room) == set()


def test_it_runs_nothing_reads_broken_files_and_a_batch_says_nothing_of_it(room):
    trace = room.folder / "ran"
    source = f"open({str(trace)!r}, 'w')\n{STOPS_EARLY}"
    files = {"ada_1_11_a.py": source, "bo_2_12_b.zip": zipped({"b.py": f"{source}def (:"})}
    room.hand_in(files, as_zip=True)
    assert flagged(room) == flagged(room, "-e", 7) == {("1", "2")}
    assert "no verdict" in compare(room, format="text").out
    assert not trace.exists() and [each.name for each in room.folder.iterdir()] == ["download.zip"]
    room.grade()
    reports = b"".join(data for name, data in room.files.items() if name.startswith("reports"))
    assert not re.search(rb"(?i)similar|alike|copied", reports)


@pytest.mark.parametrize("words", [["nowhere"], ["class", "-e", "99"], ["marks"]])
def test_a_wrong_call_gets_a_message(room, words):
    room.hand_in({"ada.py": RIGHT})
    if "marks" in words:
        room.grade()
    done = run("compare", *words, cwd=room.folder)
    assert (done.status, done.out, words[-1] in done.err) == (2, "", True)


def test_a_class_of_one_has_no_pairs(room):
    room.hand_in({"ada.py": STOPS_EARLY})
    assert json.loads(compare(room, "--all").out)["pairs"] == []


def test_the_short_cut_past_unlike_pairs_drops_none_that_would_be_flagged():
    paths = sorted(ROOT.glob("solutions/exercise-0[4-7]/*/*.py"))
    programs = [features.extract([Source(path.name, path.read_text())]) for path in paths]
    scorer = Scorer(programs, features.extract([]), programs, len(programs))
    assert list(scorer.scores(False)) == [e for e in scorer.scores(True) if e.is_flagged] != []


def test_the_page_shows_a_pair_side_by_side_with_the_shared_parts_marked(room, page):
    own = "print('<img src=x onerror=alert(1)></script>')\n"
    room.hand_in({"<b>ada.py": STOPS_EARLY + own, "bo.py": disguised(STOPS_EARLY)})
    page.goto(write(room.folder / "page.html", compare(room, format="html").out.encode()).as_uri())
    left, right = page.locator("pre").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    expect(left).to_contain_text(own.strip())
    marked = "".join(left.locator(".shared").all_inner_texts())
    assert "LINES = " in marked and "return min(free" in marked and "print" not in marked
    assert page.locator("img, b:has-text('ada')").count() == 0


def flagged_attempts(room, *options):
    pairs = json.loads(compare(room, *options).out)["pairs"]
    return [(e["a"], e["a_attempt"], e["b"], e["b_attempt"], e["b_class"]) for e in pairs]


@pytest.mark.parametrize("options", [("-e", 7), ()])
def test_a_copy_in_an_earlier_attempt_is_flagged_with_that_attempt(room, options):
    name = "Nim_{}_attempt_2026-03-0{}-10-00-00_a.py"
    room.hand_in({name.format("ada", day): f"{STOPS_EARLY}# {day}\n" for day in range(1, 6)})
    room.hand_in({name.format("bo", 6): disguised(STOPS_EARLY), name.format("bo", 7): BY_SETS})
    assert flagged_attempts(room, *options) == [("ada", ANY, "bo", "2026-03-06 10:00", None)]


def test_a_copy_that_was_replaced_in_canvas_is_flagged(room):
    room.hand_in({"ada_11_901_a.py": STOPS_EARLY, "bo_12_902_a.py": disguised(STOPS_EARLY)})
    room.hand_in({"bo_12_903_a-1.py": BY_SETS * 3})
    assert flagged_attempts(room) == [("11", None, "12", "number 1", None)]


def test_an_earlier_class_is_compared_with_this_one_and_not_with_itself(room):
    room.hand_in({"ada.py": STOPS_EARLY, "bo.py": RIGHT})
    for name, source in {"ada": disguised(STOPS_EARLY), "xi": BY_SETS, "yu": BY_SETS}.items():
        write(room.folder / f"2025/{name}.py", source)
    assert flagged_attempts(room, "--earlier", "2025") == [("ada", None, "ada", None, "2025")]
