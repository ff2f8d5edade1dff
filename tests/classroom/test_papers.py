"""Tests generated questions, in `grade paper` and in the terminal's drill."""

import ast
import csv
import re
import subprocess
from fractions import Fraction

import pytest
from playwright.sync_api import expect
from support import COMMAND, ROOT, environment, make_course, run, write

from grader.course.exercise import Exercise
from grader.games.solved import cut_offs, winning_takes
from grader.games.trees import value
from grader.student.lessons.generated import QuestionGenerator

ROSTER = "student_id,name\n4101,Zoë Núñez\n4102,<b>Bo</b>\n=4103,Cy\n"


def shown(node):
    """Return a drawn tree as nested lists of the labels of its leaves."""
    return [shown(each) for each in node.children] if node.children else node.label


def solved(id, question):
    """Answer a question using only its picture and its text, as a student must."""
    if id == 3:
        (only,) = winning_takes(question.picture.count)
        assert f"face {question.picture.count} " in question.ask
        return only
    root, tree = question.picture.root, shown(question.picture.root)
    if id == 6:
        values = {leaf[0]: int(leaf[2:]) for replies in tree for leaf in replies}
        return list(cut_offs([[leaf[0] for leaf in each] for each in tree], True, values))
    if id == 12:
        pairs = [[leaf.split(": ") for leaf in each] for each in tree]
        assert all(sum(Fraction(chance) for chance, _ in each) == 1 for each in pairs)
        return max(sum(Fraction(chance) * int(score) for chance, score in each) for each in pairs)
    assert f"{root.player} moves first" in question.ask.replace(", who moves", " moves")
    for_max = value(ast.literal_eval(repr(tree).replace("'", "")), root.player == "MAX")
    return -for_max if id == 4 and root.player == "MIN" else for_max


@pytest.mark.parametrize("id", [1, 3, 4, 6, 12])
def test_each_key_agrees_with_an_independent_solver(id):
    generator = QuestionGenerator(Exercise.load(ROOT, f"exercise-{id:02}"))
    for seed in range(1000):
        question = generator.make(seed, str(seed))
        assert question.answer == (answer := solved(id, question))
        assert question.is_right(" ".join(answer) if id == 6 else str(answer))


def paper(folder, *options, roster=ROSTER, out="quiz"):
    """Write a roster in the folder, and run `grade paper` there."""
    write(folder / "roster.csv", roster)
    return run("paper", out, "--roster", "roster.csv", *options, cwd=folder)


def key(folder):
    """Return the rows of `key.csv` in a folder of papers."""
    with open(folder / "key.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_no_two_of_300_students_get_the_same_page_even_where_there_are_few_questions(tmp_path):
    roster = "ID\n" + "".join(f"s{n}\n" for n in range(300))
    assert paper(tmp_path, "-e", 3, "--seed", 1, roster=roster).status == 0
    pages = {}
    for row in key(tmp_path / "quiz"):
        pages.setdefault(row["student_id"], []).append(row["call"])
    assert len({tuple(each) for each in pages.values()}) == 300
    assert {len(set(each)) for each in pages.values()} == {4}
    assert len(list((tmp_path / "quiz/students").iterdir())) == 300
    before = key(tmp_path / "quiz")
    roster += "".join(f"late{n}\n" for n in range(100))
    assert paper(tmp_path, "-e", 3, roster=roster).status == 0
    assert [row for row in key(tmp_path / "quiz") if row["student_id"][0] == "s"] == before


def test_each_call_gives_its_answer_and_the_page_has_the_question_and_not_the_answer(
    tmp_path, page
):
    options = [word for id in (1, 3, 4, 6, 12) for word in ("-e", id)]
    assert paper(tmp_path, *options, "--questions", 2).status == 0
    rows = key(tmp_path / "quiz")
    assert list(rows[0]) == ["student_id", "exercise", "question", "call", "answer", "name"]
    assert [row["student_id"] for row in rows[::10]] == ["4101", "4102", "'=4103"]
    for row in rows:
        exec((ROOT / "solutions" / row["exercise"] / "solution.py").read_text(), names := {})
        assert eval(row["call"], names) == ast.literal_eval(row["answer"])
    page.goto((tmp_path / "quiz/students/4102.html").as_uri())
    expect(page.locator("h1").first).to_have_text("<b>Bo</b>")
    leaves = page.locator(".question").first.locator("svg .node text").all_text_contents()
    assert [each for each in leaves if each != "?"] == re.findall(r"-?\d+", rows[10]["call"])
    assert page.locator(".question").count() == 10 and "takes the highest" not in page.content()
    page.goto((tmp_path / "quiz/key.html").as_uri())
    expect(page.locator("tr", has_text="<b>Bo</b>").locator("b")).to_have_text(
        [re.sub(r"[\[\]']", "", row["answer"]) for row in rows[10:20]]
    )
    assert "lambda" not in str(rows)


@pytest.mark.parametrize("exercises", [[1], [3], [1, 3, 4, 6, 12], [6, 12, 3]])
def test_each_printed_page_has_its_name_and_number_and_no_sheet_has_two_students(
    tmp_path, page, exercises
):
    paper(tmp_path, *(word for id in exercises for word in ("-e", id)))
    for name in ("print-one-sided.html", "print-all.html"):
        page.goto((tmp_path / "quiz" / name).as_uri())
        headers = [" ".join(text.split()) for text in page.locator("header").all_inner_texts()]
        for size in ("A4", "Letter"):
            assert page.pdf(format=size).count(b"/Type /Page\n") == len(headers)
    count = len(headers) // 3
    assert count % 2 == 0
    assert headers[:count] == [f"Zoë Núñez 4101 · Page {n + 1} of {count}" for n in range(count)]


def test_a_folder_of_papers_is_a_record(tmp_path):
    paper(tmp_path, "-e", 1, "-e", 3, "--questions", 2)
    first, page = key(tmp_path / "quiz"), (tmp_path / "quiz/students/4102.html").read_bytes()
    assert "New in this run: 4999." in paper(tmp_path, roster="ID,Name\n4999,Late\n").out
    both = key(tmp_path / "quiz")
    assert ([row for row in both if row["name"] != "Late"], len(both)) == (first, 16)
    assert (tmp_path / "quiz/students/4102.html").read_bytes() == page
    refused = paper(tmp_path, "-e", 6)
    assert (refused.status, "holds the papers for exercise-01 and" in refused.err) == (2, True)
    for roster in ("ID,Name\n4101,Zed\n", "ID,Name\n1,Zoë Núñez\n2,Cy\n"):
        assert "roster.csv:2: " in paper(tmp_path, roster=roster).err
    assert key(tmp_path / "quiz") == both


def test_a_second_run_keeps_the_pages_and_a_key_in_use_is_never_lost(tmp_path):
    paper(tmp_path, "-e", 1)
    first = key(tmp_path / "quiz")
    paper(tmp_path, "-e", 1, roster=ROSTER + "4000,Late\n")
    both = key(tmp_path / "quiz")
    assert both[4:] == first and not (tmp_path / "quiz/kept").exists()
    before = (tmp_path / "quiz/key.csv").read_bytes()
    assert "kept" in paper(tmp_path, "-e", 1, "--seed", 5).out
    assert (tmp_path / "quiz/kept/key-1.csv").read_bytes() == before


@pytest.mark.parametrize(
    "roster",
    [
        "STUDENT_ID;Name\r\n;\r\n4101;Zoë Núñez\r\n4102;<b>Bo</b>\r\n\r\n=4103;Cy\r\n".encode(
            "cp1252"
        ),
        ("Class 7b,\n,\n" + ROSTER).encode("utf-8-sig"),
        ("Class 7b\n" + ROSTER).replace(",", "\t").encode("utf-16"),
        ROSTER.replace("4101", "4101.0").replace("4102", "4102.00").encode(),
    ],
    ids=["semicolons", "title", "tabs", "decimals"],
)
def test_a_roster_as_a_spreadsheet_saves_it_reads_the_same(tmp_path, roster):
    paper(tmp_path, "-e", 1, "--seed", 1, out="clean")
    assert paper(tmp_path, "-e", 1, "--seed", 1, roster=roster).status == 0
    for name in ("key.csv", "print-all.html"):
        assert (tmp_path / "quiz" / name).read_bytes() == (tmp_path / "clean" / name).read_bytes()


@pytest.mark.parametrize(
    ("options", "roster", "said"),
    [
        (["-e", 1], "student_id,name\n", "lists no students"),
        (["-e", 1], ROSTER + "4101,Again\n", 'roster.csv:5: "4101" is listed twice'),
        (["-e", 2], ROSTER, "no generated questions. These exercises have some: exercise-01"),
        (["-e", 3, "--questions", 20], ROSTER, "Lower --questions"),
        ([], ROSTER, "-e 1"),
    ],
)
def test_what_cannot_be_printed_gets_a_message(tmp_path, options, roster, said):
    done = paper(tmp_path, *options, roster=roster)
    assert (done.status, said in done.err, (tmp_path / "quiz").exists()) == (2, True, False)


def test_an_author_adds_a_kind_and_verify_checks_it_against_the_reference(tmp_path):
    suite = "from solution import double\ndef test_it(): assert double(3) == 6\n"
    course = make_course(tmp_path, suite, "def double(n):\n    return 2 * n\n")
    maker = """
        def ask_double(random):
            n = random.randrange(10, 99)
            return {"ask": f"Twice {n}?", "call": f"double({n})", "worked": "", "expects": n + n}
    """
    write(course / "solutions/task/question_makers.py", maker)
    assert paper(course, "-e", "task").status == run("verify", "--seeds", 1, cwd=course).status == 0
    assert all(int(row["call"][7:-1]) * 2 == int(row["answer"]) for row in key(course / "quiz"))
    write(course / "solutions/task/question_makers.py", maker.replace("n + n", "n * n"))
    done = run("verify", "--seeds", 1, cwd=course)
    assert (done.status, "but the reference gives" in done.out) == (1, True)


def test_a_drill_goes_on_until_it_is_stopped_and_shows_the_working(work):
    command = [*COMMAND, "quiz", "3", "--drill"]
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "bufsize": 1}
    with subprocess.Popen(command, cwd=work.folder, env=environment(COLUMNS="200"), **how) as drill:
        for is_right in (True, False, True):
            found = next(filter(None, (re.search(r"face\s(\d+)", line) for line in drill.stdout)))
            drill.stdin.write(f"{int(found[1]) % 4 if is_right else 7}\n")
        said = drill.communicate("q\n")[0]
    assert (drill.returncode, said.strip().endswith("2 of 3 right.")) == (0, True)
    assert "Right.\nThe piles" in said and not work.file(3, "my-answers.yaml").exists()
