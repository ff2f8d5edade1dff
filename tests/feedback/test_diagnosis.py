"""Programs that are not in wrong/ get the right name, or none.

programs/ holds model-written, model-labelled programs. Each starts with a line
`### LABEL | style`, where the label is a mistake's id, `unlisted` or `right`.
"""

import re
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from support import MINIMAX, ROOT, grade_each, make_course, run, write

from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.feedback import store

BUNDLES = sorted(Path(__file__).with_name("programs").glob("*.txt"))


def paste(source, calls):
    """Return what a student sees if they paste the counterexample at the end of their file."""
    namespace = {"__name__": "solution"}
    with suppress(Exception):  # The file's own last line may fail too.
        exec(source, namespace)
    *before, last = calls.split("; ")
    try:
        exec("; ".join(before), namespace)
        return repr(eval(last, namespace))
    except Exception as error:
        return f"raised {type(error).__name__}"


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda path: path.stem)
def test_programs_in_other_styles(tmp_path, bundle):
    exercise = Exercise.load(ROOT, bundle.stem)
    parts = re.split(r"(?m)^### (.*)\n", bundle.read_text(encoding="utf-8"))
    sources = dict(zip(parts[1::2], parts[2::2], strict=True))
    paths = {
        key: write(tmp_path / f"{n}.py", text) for n, (key, text) in enumerate(sources.items())
    }
    labels = Counter()
    for header, result in grade_each(exercise, paths, with_feedback=True).items():
        label, found = header.partition(" |")[0], result.counterexample
        labels[label] += 1
        assert result.mistakes == ("" if label in ("right", "unlisted") else label), header
        assert result.full_marks == (label == "right") == (found is None), header
        if found and "random" not in sources[header] and found.attempt.actual != "no answer":
            assert found.attempt.actual.startswith(paste(sources[header], found.call)), header
    is_early = bundle.stem <= "exercise-04"
    assert min(labels[label] for label in (*exercise.wrong, "right")) >= (2 if is_early else 1)
    assert labels["unlisted"] >= (10 if is_early else 2)


@pytest.mark.parametrize(
    ("exercise", "source", "mistakes"),
    [
        (
            1,
            MINIMAX.replace("not is_max", "is_max").replace("max(values)", "max(0, *values)"),
            {"turn-never-flips", "best-starts-at-zero"},
        ),
        (
            1,
            MINIMAX.replace("in node", "in node[:2]").replace("max(values)", "max(0, *values)"),
            {"two-children-only", "best-starts-at-zero"},
        ),
    ],
)
def test_two_known_mistakes_are_both_named(grade, exercise, source, mistakes):
    report = grade(exercise, source, lines=True).json
    assert {
        each["mistake"] for each in (report["diagnosis"], *report["other_diagnoses"])
    } == mistakes


@pytest.mark.parametrize("id", builtin().ids)
def test_the_stored_practice_data_is_up_to_date(id):
    assert store.stored(Exercise.load(ROOT, id)) is not None, "run `grade verify`"


@pytest.fixture
def course(tmp_path):
    for folder in ("exercises", "solutions"):
        shutil.copytree(ROOT / folder / "exercise-01", tmp_path / "course" / folder / "exercise-01")
    return tmp_path / "course"


def test_one_new_file_adds_a_mistake(course, grade):
    source = MINIMAX.replace("for child in node", "for child in node[-1:]")
    assert grade(1, source, "--course", course).json["diagnosis"] is None
    wrong = '"""Only the last\nchild counts."""\n' + MINIMAX.replace(
        "max(values) if is_max else min(values)", "values[-1]"
    )
    write(course / "solutions/exercise-01/wrong/last-child.py", wrong)
    expected = {"mistake": "last-child", "hint": "Only the last child counts."}
    assert grade(1, source, "--course", course).json["diagnosis"] == expected


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("solutions/exercise-01/solution.py", "max(values)", "min(values)"),
        ("solutions/exercise-01/practice.py", "True", "1"),
        ("solutions/exercise-01/wrong/always-max.py", "Both", "All"),
        ("solutions/exercise-01/practice.json", '["0"]', '["7"]'),
        ("solutions/exercise-01/practice.json", "{", "["),
        ("exercises/exercise-01/exercise.yaml", "returns: 5", "returns: 6"),
    ],
)
def test_stale_data_is_never_used(course, file, old, new):
    path = course / file
    text = path.read_text()
    path.write_bytes(text.replace("\n", "\r\n").encode())
    assert store.stored(Exercise.load(course, "exercise-01")) is not None
    path.write_text(text.replace(old, new))
    assert store.stored(Exercise.load(course, "exercise-01")) is None


def test_the_stored_data_holds_no_code():
    for path in ROOT.glob("solutions/*/practice.json"):
        assert not re.search(r"\bdef |isinstance|for \w+ in ", path.read_text())


def test_without_practice_inputs_it_diagnoses_and_shows_no_hidden_input(tmp_path, grade):
    suite = "from solution import f\ndef test_f():\n    for n in (71, 72, 73): assert f(n) == 2 * n"
    course = make_course(tmp_path / "course", suite, "def f(n):\n    return 2 * n\n")
    write(course / "solutions/task/wrong/squares.py", '"""It squares."""\ndef f(n): return n * n')
    result = grade("task", "def f(x):\n    return x ** 2\n", "--course", course)
    assert (result.json["diagnosis"]["mistake"], result.json["counterexample"]) == ("squares", None)
    assert "f(71)" not in result.out


def test_a_fault_in_the_practice_inputs_changes_no_score(course):
    wrong = course / "solutions/exercise-01/wrong/turn-never-flips.py"
    before = run(1, wrong, "--course", course, "--format", "json")
    write(course / "solutions/exercise-01/practice.py", "def calls():\n    yield 1 / 0\n")
    after = run(1, wrong, "--course", course, "--format", "json")
    assert (after.status, after.score) == (1, before.score)
    assert "run `grade verify exercise-01`" in after.json["warnings"][0]
    assert (
        "practice.py:2: ZeroDivisionError"
        in run("verify", 1, "--seeds", 1, "--course", course).words
    )
