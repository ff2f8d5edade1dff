"""Tests the many ways in which students write Java, and their accidents."""

import json
import os
import sys

from classes import Classroom
from support import BEST_MOVE, QUICK_LIMITS, ROOT, grade_each, make_course, run, write, zipped

from grader.course.exercise import Exercise

BODY = "return sticks % 4 == 0 ? 1 : sticks % 4;"
METHOD = f"static int bestMove(int sticks) {{ {BODY} }}"
RIGHT = f"public class Main {{\n{METHOD}\n}}\n"


def at_nine(statement):
    """Return a right program that also runs `statement` when there are nine sticks."""
    return RIGHT.replace(BODY, f"\nif (sticks == 9) {{ {statement} }}\n{BODY}")


STYLES = {
    "not-public.java": RIGHT.replace("public ", ""),
    "private.java": RIGHT.replace("static", "private static"),
    "not-static.java": RIGHT.replace("static ", ""),
    "boxed.java": RIGHT.replace("int bestMove(int", "long bestMove(final Integer"),
    "package/src/nim/Game.java": "package edu.nim;\n" + RIGHT.replace("Main", "Player"),
    "own-main.java": RIGHT.replace(
        "}\n}", "}\npublic static void main(String[] a) { for (;;); } }"
    ),
    "overloads.java": RIGHT.replace("{\n", "{\nstatic int bestMove(String s) { return 0; }\n", 1),
    "second-class.java": f"class Notes {{ }}\n{RIGHT}",
    "helper/Main.java": RIGHT.replace(BODY, "return new Pile(sticks).move();"),
    "helper/Pile.java": f"record Pile(int sticks) {{ int move() {{ {BODY} }} }}",
    "helper/Unused.java": "this does not compile",
    "renamed.java.txt": RIGHT,
    "utf-16.java": RIGHT.replace("{\n", "{ // é ✓\r\n", 1).encode("utf-16"),
    "cp1252.java": RIGHT.replace("{\n", '{ String é = "ü";\n', 1).encode("cp1252"),
    "zipped.zip": zipped({"Nim/src/Main.java": RIGHT, "Nim/out/Main.class": b"\xca\xfe\xba\xbe"}),
    "prints.java": RIGHT.replace(
        BODY, f'for (int n = 0; n < 9999; n++) System.out.println("✓"); {BODY}'
    ),
    "closes.java": at_nine("System.out.close(); System.setErr(null);"),
    "raw-output.java": at_nine(
        "var w = new java.io.PrintWriter(new java.io.FileOutputStream(java.io.FileDescriptor.out));"
        ' w.println("[1]"); w.close();'
    ),
    "streams.java": RIGHT.replace(
        BODY, f"java.util.stream.IntStream.range(0, 99).parallel().sum(); {BODY}"
    ),
    "python.py": BEST_MOVE,
    "both/solution.py": (ROOT / "exercises/exercise-03/solution.py").read_bytes(),
    "both/Main.java": RIGHT,
}
OTHERS = {
    "starter.java": (
        (ROOT / "exercises/exercise-03/Main.java").read_bytes(),
        "not_started",
        "int bestMove",
    ),
    "empty-body.java": (RIGHT.replace(BODY, "/* later */"), "not_started", "at line 2"),
    "semicolon.java": (RIGHT.replace("4;", "4"), "load_error", "at line 2"),
    "junit.java": ("import org.junit.Test;\n" + RIGHT, "load_error", "Only the JDK"),
    "near-name.java": (RIGHT.replace("bestMove", "bestmove"), "graded", "rename it to bestMove"),
    "other-type.java": (
        "class Main { static int bestMove(String s) { return 1; } }",
        "graded",
        "Declare it as static int bestMove(int sticks)",
    ),
    "broken-start.java": (
        RIGHT.replace("{\n", "{\nstatic int n = new java.util.Scanner(System.in).nextInt();\n", 1),
        "graded",
        "NoSuchElementException at line 2",
    ),
}


def test_styles_and_refusals_in_one_mixed_class(tmp_path):
    room = Classroom(tmp_path)
    room.hand_in({**STYLES, **{name: source for name, (source, _, _) in OTHERS.items()}})
    room.grade("-e", 3)
    scores, statuses = dict(room.scores), room.column("status")
    for name, (_, status, words) in OTHERS.items():
        id = name.partition(".")[0]
        assert (statuses[id], scores.pop(id)) == (status, 0), id
        assert words in (tmp_path / f"marks/reports/{id}.html").read_text(encoding="utf-8"), id
    assert len(scores) == len({name.partition("/")[0] for name in STYLES})
    assert {id: score for id, score in scores.items() if score != 10} == {}


def test_a_compile_error_has_its_line_and_caret(grade):
    source = RIGHT.replace(BODY, "\n\t/* 𝄞 */ return stiks;")
    result = grade(3, source, name="Main.java")
    location = result.json["location"]
    assert (result.json["status"], location["place"], location["column"]) == (
        "load_error",
        "line 3",
        17,
    )
    assert "Check the spelling" in result.json["message"]


SUITE = """
    import pytest
    from solution import try_it
    @pytest.mark.parametrize("n", [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0])
    def test_it(n): assert try_it(n) == 0
"""
ACCIDENTS = """
    import java.util.*;
    class Main {
        static int tryIt(int n) throws Exception {
            if (n == 1) System.exit(0);
            if (n == 2) return tryIt(n) + 1;
            if (n == 3) { List<long[]> all = new ArrayList<>(); for (;;) all.add(new long[99999]); }
            if (n == 4) for (;;) { }
            if (n == 5) Thread.sleep(60000);
            if (n == 6) return (new int[0])[0];
            return 0;
        }
    }
"""


def java_course(folder, suite, reference, *signatures):
    declared = "java:\n" + "".join(f"- {each}\n" for each in signatures)
    return make_course(folder, suite, reference, QUICK_LIMITS + declared)


def test_an_accident_costs_only_its_check(tmp_path, grade, way):
    course = java_course(
        tmp_path / "c", SUITE, "def try_it(n): return 0", "static int tryIt(int n)"
    )
    checks = grade("task", ACCIDENTS, "--course", course, name="Main.java").json["checks"]
    assert {check["outcome"] for check in checks[0::2]} == {"passed"}
    assert [check["outcome"] for check in checks[1::2]] == [
        *("error", "error", "memory", "timeout", "timeout", "error")
    ]
    causes = ["System.exit", "StackOverflowError at line 6", "128 MB", "0.3 s", "asleep", "Bounds"]
    for check, cause in zip(checks[1::2], causes, strict=True):
        assert cause in check["message"]


def test_values_cross_by_the_declared_types(tmp_path, grade):
    suite = """
        import pytest
        from solution import count, half, sort_all
        def test_in_place():
            numbers = [2, 1]
            assert sort_all(numbers) is None and numbers == [1, 2]
        def test_collections():
            assert count(["é", "b", "é"], {"b": 2**40}) == {"é": 2, "b": 2**40 + 1}
        def test_exception():
            assert half(2**70) == 2**69
            with pytest.raises(ValueError, match="odd"):
                half(3)
    """
    source = """
        import java.math.BigInteger;
        import java.util.*;
        class Main {
            static void sortAll(int[] numbers) { Arrays.sort(numbers); }
            static Map<String, Long> count(List<String> words, Map<String, Long> start) {
                words.forEach(word -> start.merge(word, 1L, Long::sum));
                return start;
            }
            static BigInteger half(BigInteger n) {
                if (n.testBit(0)) throw new IllegalArgumentException("odd");
                return n.shiftRight(1);
            }
        }
    """
    course = java_course(tmp_path / "c", suite, "", "static void sortAll(int[] numbers)")
    assert grade("task", source, "--course", course, name="Main.java").score == 10


def test_main_is_the_script(tmp_path):
    source = (ROOT / "solutions/exercise-01/Main.java").read_text()
    assert "true));" in source
    exiting = source.replace("true));", "true)); System.exit(0);")
    paths = {
        "returns": write(tmp_path / "returns/Main.java", source),
        "exits": write(tmp_path / "exits/Main.java", exiting),
    }
    results = grade_each(Exercise.load(ROOT, "exercise-01"), paths)
    assert {name: result.score for name, result in results.items()} == {"returns": 10, "exits": 10}


def test_a_counterexample_is_in_java(grade):
    source = "class Main { static boolean canWin(int sticks, int[] takes) { return true; } }"
    found = grade(5, source, name="Main.java").json["counterexample"]
    assert found == {"call": "canWin(0, new int[] {1})", "expected": "false", "actual": "true"}


def test_without_a_jdk_there_is_no_zero(tmp_path, grade):
    bare = {"PATH": os.path.dirname(sys.executable)}
    result = grade(3, RIGHT, name="Main.java", env=bare)
    assert (result.status, result.json["status"], result.score) == (3, "grader_error", None)
    assert "Install a JDK 17" in result.json["message"]
    write(tmp_path / "class/ada.java", RIGHT)
    write(tmp_path / "class/bo.py", BEST_MOVE)
    run("batch", "class", "--out", "marks", "--unconfined", cwd=tmp_path, env=bare)
    rows = (tmp_path / "marks/grades.csv").read_text(encoding="utf-8")
    assert "ada,exercise-03,,10,grader_error" in rows
    assert "bo,exercise-03,10,10,graded" in rows


def test_a_java_workspace(tmp_path):
    run("init", "w", "--language", "java", cwd=tmp_path)
    work = tmp_path / "w"
    assert [path.name for path in (work / "exercises/exercise-03").iterdir()] == ["Main.java"]
    assert (work / "exercises/exercise-08/solution.py").is_file()
    write(work / "exercises/exercise-03/Main.java", RIGHT)
    assert run(3, cwd=work).status == 0
    listed = json.loads(run("list", "--format", "json", cwd=work).out)["exercises"]
    assert [each["progress"] for each in listed[1:3]] == ["not_started", "started"]
    assert "static int negamax" in run("solution", 3, "--yes", cwd=work).out
    assert "takes only Python" in run(12, "exercises/exercise-03/Main.java", cwd=work).words


def test_verify_finds_a_fault_on_the_java_side(tmp_path):
    suite = "from solution import try_it\ndef test_it(): assert try_it(1) == 2\n"
    course = java_course(tmp_path, suite, "def try_it(n): return 2", "static int tryIt(int n)")
    write(course / "exercises/task/Main.java", "class Main { static int tryIt(int n) { } }")
    write(
        course / "solutions/task/Main.java", "class Main { static int tryIt(int n) { return 3; } }"
    )
    said = run("verify", "--course", course, "--seeds", 1).words
    assert "Java cannot compile" in said
    assert "Main.java: this right program gets 0 / 10" in said


NEWER = {
    "first": (21, at_nine("return java.util.List.of(1).getFirst();")),
    "reversed": (21, at_nine("return new java.util.ArrayList<Integer>().reversed().size();")),
    "clamp": (21, at_nine("return Math.clamp(sticks, 1, 1);")),
    "record": (
        21,
        at_nine("record P(int n) { } Object p = new P(1); if (p instanceof P(int n)) return n;"),
    ),
    "switch": (
        21,
        at_nine("Object o = 1; return switch (o) { case Integer n -> n; default -> 0; };"),
    ),
    "unnamed": (22, at_nine("int _ = 0;")),
    "compact": (25, f"{METHOD}\nvoid main() {{ }}\n"),
}
MISTAKEN = {
    "misspelt": at_nine("return java.util.List.of(1).getFrist();"),
    "own": at_nine("return new Main().getFirst();"),
    "brace": RIGHT + "static void main(String[] a) { }\n",
}


def test_java_that_needs_a_newer_jdk_is_no_zero(tmp_path):
    from grader.course.languages.java import jdk

    room = Classroom(tmp_path)
    newer = {id: each for id, each in NEWER.items() if each[0] > jdk.version()}
    texts = MISTAKEN | {id: text for id, (_, text) in newer.items()}
    room.hand_in({f"{id}.java": text for id, text in texts.items()})
    write(tmp_path / "book.csv", book := "Name,Nim\n" + "".join(f"{id},\n" for id in texts))
    room.summary = room.run("-e", 3, "--gradebook", "book.csv", "--format", "json").json
    assert {id: text.split(" or later")[0][-7:] for id, text in room.held.items()} == {
        id: f"Java {version}" for id, (version, _) in newer.items()
    }
    assert room.files["upload/book.csv"].decode() == book.replace(",\n", ",0\n", len(MISTAKEN))
