"""Questions in a teacher's own course, and what `grade verify` finds in lessons."""

import csv
import re

import pytest
from support import ROOT, make_course, run, write

from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.course.submissions import answers as saved_answers

DOUBLE = "def double(n):\n    return 2 * n\n"
SUITE = "from solution import double\ndef test_it(): assert [double(n) for n in (1, 3)] == [2, 6]"
QUESTIONS = """
    questions:
      - {id: marked, kind: short, ask: "<b>Which?</b>", weight: 2}
      - {id: free, kind: predict, ask: What, code: "print(1, 2)", practice: true}
"""
KEY = """
    answers:
      - {id: marked, accept: [Secret Word], why: Secret reason}
      - {id: free, accept: "1 2", why: Open reason}
"""


@pytest.fixture
def course(tmp_path):
    write(tmp_path / "solutions/task/answers.yaml", KEY)
    return make_course(tmp_path, SUITE, DOUBLE, QUESTIONS)


def answers(text):
    """Return a student's answers file, with `text` as the answer to the marked question."""
    return f"exercise: task\nanswers: [{{id: marked, answer: {text}}}, {{id: free, answer: 1 2}}]\n"


def test_a_cleared_answer_does_not_come_back_from_an_older_file(course):
    exercise, file = Exercise.load(course, "task"), course / "work/a.py"
    write(file.with_name("my-answers (1).yaml"), f'saved: "2001"\n{answers("old")}')
    saved_answers.save(file, exercise, "marked", ("",))
    saved_answers.save(file, exercise, "free", ("3",))
    assert saved_answers.read(saved_answers.files_beside(file), exercise) == {"free": ("3",)}


def test_damaged_answers_are_reported_whatever_the_folders_above_are_called(course):
    file = write(course / "exercise-kit/exercise-2/ada/a.py", DOUBLE)
    write(file.with_name("my-answers.yaml"), "answers: [")
    assert "No answers were read" in run("task", file, cwd=course).out


def test_only_a_weight_enters_the_score_alone_and_in_a_batch(course):
    for name, text in (("ada", "secret  WORD."), ("bo", "no idea"), ("cy", None)):
        write(course / f"class/{name}/a.py", DOUBLE)
        if text:
            write(course / f"class/{name}/my-answers (1).yaml", answers(text))
    alone = [run("task", f"class/{n}", "--format", "json", cwd=course) for n in ("ada", "bo", "cy")]
    assert [(r.status, r.score, r.json["max_score"]) for r in alone] == [
        (0, 12, 12),
        *[(1, 10, 12)] * 2,
    ]
    assert run("batch", "class", "--out", "marks", cwd=course).status == 0
    with open(course / "marks/grades.csv", encoding="utf-8") as file:
        rows = [(r["score"], r["max_score"], r["questions_right"]) for r in csv.DictReader(file)]
    assert rows == [("12", "12", "2"), ("10", "12", "1"), ("10", "12", "0")]
    report = (course / "marks/reports/bo.html").read_text(encoding="utf-8")
    assert ("marked: wrong" in report, "Secret" in report) == (True, False)


def test_a_page_holds_only_practice_keys_and_no_markup_of_the_author(course):
    write(
        course / "exercises/task/lesson.md", "<script>alert(1)</script> ![x](http://a.test/x.png)"
    )
    assert run("site", "pages", cwd=course).status == 0
    page = (course / "pages/task.html").read_text(encoding="utf-8")
    assert "Open reason" in page
    assert not re.search("(?i)secret|<b>|<script>alert|<img", page)


def test_the_site_replaces_only_its_own_unedited_pages(course):
    assert [run("site", "pages", cwd=course).status for _ in range(2)] == [0, 0]
    index = course / "pages/index.html"
    edited = write(index, index.read_bytes().replace(b"The course", b"My course")).read_bytes()
    assert (run("site", "pages", cwd=course).status, index.read_bytes()) == (2, edited)


UNTRUE_LESSON = """\
```python run
print(1)
```
```output
2
```
```python steps
1 / 0
```
```python steps
for n in range(9999): pass
```
"""


def test_verify_finds_what_is_untrue(course):
    write(course / "exercises/task/lesson.md", UNTRUE_LESSON)
    write(course / "solutions/task/answers.yaml", KEY.replace('"1 2"', "3"))
    result = run("verify", "--seeds", 1, cwd=course)
    assert result.status == 1
    assert "lesson.md:1: put what" in result.words
    assert "lesson.md:7: this code does not run" in result.words
    assert "after 2000 steps" in result.words
    assert '"free" is wrong. Its code prints: 1 2' in result.words


# `verify` is slow, so it gets one fault of each file. The others are read by the same code.
@pytest.mark.parametrize(
    ("command", "file", "text", "words"),
    [
        ("verify --seeds 1", "lesson.md", "```python stpes\n```", 'Did you mean "python steps"'),
        ("learn task", "lesson.md", "```demo both-ways\n[[]]\n```", "a demo holds a tree"),
        ("verify --seeds 1", "answers.yaml", "answers: []", '"marked" has no answer'),
        ("quiz task", "answers.yaml", KEY.replace("id: free", "id: fre"), 'Did you mean "free"'),
    ],
    ids=range(4),
)
def test_an_invalid_lesson_or_key_is_refused(course, command, file, text, words):
    write(course / ("exercises" if file == "lesson.md" else "solutions") / "task" / file, text)
    result = run(*command.split(), cwd=course)
    assert (result.status, words in result.words) == (2, True)


@pytest.mark.parametrize("id", builtin().ids)
def test_each_built_in_lesson_is_complete(id):
    exercise = Exercise.load(ROOT, id)
    lesson = exercise.lesson.read_text(encoding="utf-8")
    parts = ("Before you start", "The idea", "A worked example", "Step through", "Cost", "Common")
    assert [part for part in parts if f"## {part}" not in lesson] == []
    assert ("```python steps" in lesson, "```output" in lesson) == (True, True)
    assert len(exercise.spec.questions) >= 3
    assert exercise.spec.max_score == 10


@pytest.mark.parametrize(("picked", "score"), [("1 2 3", 12), ("123", 10), ("1 2  3.", 12)])
def test_choices_that_differ_only_in_spaces_are_told_apart(tmp_path, picked, score):
    question = "questions: [{id: q, kind: choice, ask: What, choices: [1 2 3, '123'], weight: 2}]"
    write(tmp_path / "solutions/task/answers.yaml", "answers: [{id: q, accept: 1 2 3}]")
    make_course(tmp_path, SUITE, DOUBLE, question)
    write(tmp_path / "ada/a.py", DOUBLE)
    answer = f"exercise: task\nanswers: [{{id: q, answer: '{picked}'}}]"
    write(tmp_path / "ada/my-answers.yaml", answer)
    assert run("task", "ada", "--format", "json", cwd=tmp_path).score == score
