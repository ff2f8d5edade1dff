"""`grade new` on tests for other tools. The commands are those of the guide, as they stand."""

import json
import re
import shlex
from textwrap import dedent
from types import SimpleNamespace

import pytest
import recipe_samples as samples
import yaml
from recipe_samples import question, suite
from support import ROOT, linux_only, run, write

from grader.authoring.creating.drafting import GivenPaths, make_draft
from grader.authoring.creating.recipes.adapters import check50, cs188_questions
from grader.authoring.creating.recipes.adapters.ok_cases import run_suite
from grader.errors import UsageError

GUIDE = (ROOT / "docs/guides/other-kinds-of-tests.md").read_text(encoding="utf-8")
COMMANDS = {line.split()[2]: line for line in re.findall(r"(?m)^grade new .*", GUIDE)}


class Made:
    """An exercise that was made from a teacher's files by one of the guide's commands."""

    def __init__(self, folder, id, files, *more):
        self.folder, self.id, self.course = folder, id, folder / "course"
        for name, text in files.items():
            write(folder / "own" / name, text)
        words = shlex.split(COMMANDS[id])[1:]
        self.new = run(*words, *more, "--course", self.course, cwd=folder / "own")
        assert self.new.status == 0, self.new.words
        public = self.course / "exercises" / id
        self.spec = yaml.safe_load((public / "exercise.yaml").read_text())
        paths = (path for path in public.rglob("*.*") if path.name != "exercise.yaml")
        self.public = {path.relative_to(public).as_posix(): path.read_text() for path in paths}

    def grade(self, files):
        for name, text in files.items():
            write(self.folder / "work" / name, text)
        return run(self.id, self.folder / "work", "--course", self.course, "--format", "json")


def test_every_command_of_the_guide_has_a_test_here():
    assert list(COMMANDS) == ["coins", "lab01", "hw01", "greeting", "search", "shapes"]


@linux_only
def test_check50(tmp_path):
    made = Made(tmp_path, "coins", samples.CHECK50, "--show", "test_negative")
    assert (made.spec["points"], made.spec["limits"]["cpu_seconds"]) == (4, 90)
    assert "def change(cents):\n    raise NotImplementedError" in made.public["coins.py"]
    assert "def test_negative" in made.public["check50_checks/__init__.py"]
    assert not any("amount" in text or "250" in text for text in made.public.values())
    assert not list(made.course.rglob("notes.txt"))

    # The script prints the right number, but its check depends on one that fails.
    wrong = made.grade(
        {"coins.py": samples.COINS.replace("cents // 25", "round(cents / 22.8) - (cents > 99)")}
    )
    assert wrong.score == 2
    assert wrong.outcomes['counts "quarters" only'] == wrong.outcomes["test script"] == "failed"
    assert made.grade({"coins.py": dedent(samples.COINS) + "change(-1)"}).score == 0


def test_okpy_with_a_config_file(tmp_path):
    made = Made(tmp_path, "lab01", samples.OKPY)
    assert made.spec["points"] == 5 and list(made.public) == ["lab01.py"]
    assert "def style_check():" in made.public["lab01.py"]
    assert "No code is scored in quiz" in made.new.words
    answer = made.public["lab01.py"].replace("raise NotImplementedError", "return n + n", 1)
    answer = answer.replace("raise NotImplementedError", "print('DEBUG:', n); return n / 2")
    assert made.grade({"lab01.py": answer}).score == 3.5
    forged = samples.LAB.replace("2 * n", "n").replace("-4", "-2")
    assert made.grade({"lab01.py": forged}).score == 4


def test_okpy_with_only_test_files(tmp_path):
    made = Made(tmp_path, "hw01", samples.DATA8)
    assert made.public == {"hw01.py": "seconds = ...\nminutes = ...\n"}
    result = made.grade({"hw01.py": "seconds = 3600\nminutes = 60"})
    assert (result.score, result.json["max_score"]) == (2, 2.5)


def test_tmc(tmp_path):
    made = Made(tmp_path, "greeting", samples.TMC)
    assert list(made.public) == ["src/greeting.py"]
    only_ann = samples.TMC["src/greeting.py"].replace("'Hi', name", "'Hi Ann'")
    result = made.grade({"src/greeting.py": only_ann})
    assert (result.score, result.outcomes) == (1, {"1.greet": "failed", "1.size": "passed"})


def test_cs188(tmp_path):
    made = Made(tmp_path, "search", samples.CS188)
    assert (made.spec["points"], made.spec["limits"]["memory_mb"]) == (6, 2048)
    assert sorted(made.public) == ["search.py", "searchAgents.py", "util.py"]
    assert "class Greedy:" in made.public["searchAgents.py"]
    assert "max" not in made.public["searchAgents.py"]
    # Half of q1 is right. q2 is right too, but depends on q1.
    half = samples.CS188["search.py"].replace("[-1]", "[1]")
    result = made.grade({"search.py": half, "searchAgents.py": samples.CS188["searchAgents.py"]})
    assert result.score == 2
    as_teacher = run("search", tmp_path / "work", "--course", made.course, "--teacher")
    assert "2 / 6" in as_teacher.out and "inspect.stack" not in as_teacher.words


def test_of_a_cs188_traceback_the_last_frame_and_the_error_are_shown(monkeypatch):
    own_frames = ['  File "grading.py", line 1, in grade', "    run()"] * 10
    ending = ['  File "search.py", line 2, in first', "    items[9]", "IndexError: out of range"]
    lines = ["FAIL: Exception raised", "", "Traceback (most recent call last):", *own_frames]
    printed = "\n".join(f"*** {line}" for line in [*lines, *ending, ""])
    grades = SimpleNamespace(questions=["q1"], points={"q1": 0}, maxes={"q1": 3})
    monkeypatch.setattr(cs188_questions, "_run_autograder", lambda arguments: (grades, printed))
    with pytest.raises(AssertionError) as raised:
        cs188_questions.grade_question("q1", set_score=lambda score: None)
    shown = [line.removeprefix("*** ") for line in str(raised.value).splitlines()]
    assert shown == ["q1 lost points", "FAIL: Exception raised", *ending]


@linux_only
def test_any_other_autograder(tmp_path):
    name, code = re.search(r"(?s)```python\n# (\S+)\n(.*?)```", GUIDE).groups()
    made = Made(tmp_path, "shapes", samples.MARKER | {name: code})
    assert list(made.public) == ["shapes.py"]
    assert (
        made.grade({"shapes.py": samples.MARKER["shapes.py"].replace("n * n", "2 * n")}).score == 2
    )


def test_a_solution_gets_the_name_that_check50_asks_for(tmp_path):
    checks = "import check50\n@check50.check()\ndef there(): check50.exists('coins.py')"
    paths = [write(tmp_path / "staff.py", samples.COINS)], [write(tmp_path / "checks.py", checks)]
    assert list(make_draft(GivenPaths(*paths, [], [], [])).reference) == ["coins.py"]


def with_checks(text):
    return samples.CHECK50 | {"checks/__init__.py": f"import check50\n{text}"}, "checks", "coins.py"


def with_question(text):
    return samples.OKPY | {"tests/halves.py": text}, "lab01.ok", "lab01.py"


def with_ok_config(**changes):
    text = json.dumps(samples.OK_CONFIG | changes, indent=1)
    return samples.OKPY | {"lab01.ok": text}, "lab01.ok", "lab01.py"


def with_cs50_config(text):
    return samples.CHECK50 | {"checks/.cs50.yml": text}, "checks", "coins.py"


def with_tmc(files):
    return samples.TMC | files, "test", "src/greeting.py"


def with_cs188(files, solutions="search.py searchAgents.py"):
    return samples.CS188 | files, "autograder.py", solutions


TRACEBACK = "Traceback (most recent call last):\n  ...\n"
LOCKED = {"type": "doctest", "cases": [{"code": ">>> 1\nab\n# locked", "locked": True}]}
COMPUTED_POINT = "from tmc import points\nimport src.greeting\n@points(str(1))\nclass A: pass"
REFUSALS = {
    "__init__.py:2: check50.c is not": with_checks("import check50.c"),
    "__init__.py:3: check50.flask": with_checks("\nfrom check50 import flask"),
    "__init__.py:2: check50.import_checks is not": with_checks("check50.import_checks('../a')"),
    "__init__.py:3: a check that is made": with_checks("for f in []:\n  check50.check()(f)"),
    "has no function with `@check50.check()`": with_checks(""),
    ".cs50.yml:3: a check that is written in YAML": with_cs50_config("check50:\n checks:\n  a: 1"),
    '.cs50.yml:2: "translations"': with_cs50_config("check50:\n translations: true"),
    ".cs50.yml is not valid YAML": with_cs50_config("check50: ["),
    "halves.py:2: a locked case": with_question(question(1, LOCKED)),
    'halves.py:3: a scored suite of type "scheme"': with_question(
        question(1, suite(), suite(type="scheme"))
    ),
    "halves.py:1: Otter's OK_FORMAT": with_question("OK_FORMAT = True\n" + question(1)),
    "halves.py:2: a `test` that is computed": with_question("\ntest = dict(points=1)"),
    'halves.py:1: `test` needs "points"': with_question(question(None)),
    'halves.py:2: a suite needs a "type"': with_question(question(1, [])),
    'halves.py:2: a case\'s "code"': with_question(question(1, suite(7))),
    'lab01.ok:6: the kind of test "scheme_test"': with_ok_config(tests={"*.py": "scheme_test"}),
    'lab01.ok:10: there is no question "thrice"': with_ok_config(default_tests=["thrice"]),
    '"src" and "default_tests" must be lists': with_ok_config(src="lab01.py"),
    '.tmcproject.yml:2: "django"': with_tmc({".tmcproject.yml": "---\ndjango: src"}),
    "test_greeting.py:3: a point whose name": with_tmc({"test/test_greeting.py": COMPUTED_POINT}),
    "projectParams.py:2: students write searchAgents.py too": with_cs188({}, "search.py"),
    'CONFIG:2: "extra_points"': with_cs188({"test_cases/q1/CONFIG": '\nextra_points: "1"'}),
    "CONFIG must have a line such as": with_cs188({"test_cases/q1/CONFIG": ""}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_converted_is_refused_with_its_place(tmp_path, message):
    files, tests, solutions = REFUSALS[message]
    for name, text in files.items():
        write(tmp_path / name, text)
    given = GivenPaths(
        [tmp_path / each for each in solutions.split()], [tmp_path / tests], [], [], []
    )
    with pytest.raises(UsageError, match=re.escape(message)):
        make_draft(given)


@pytest.mark.parametrize(
    ("case", "passes"),
    [
        (">>> print('a'); x = 1\na\n>>> x\n1\n# explanation: why", True),
        (">>> def f():\n...     return 'a'\n\n>>> f()\n'a'", True),
        (">>> print('a', end='') or 2\na2", True),
        (">>> int('a')\nValueError", True),
        (
            f">>> [][0]\n{TRACEBACK}IndexError: list index out of range",
            True,
        ),
        (f">>> [][0]\n{TRACEBACK}IndexError: other", False),
        (">>> int('a')\nException", False),
        (">>> 1", False),
        (">>> True\n1", False),
        (">>> print('a ')\na", False),
    ],
)
def test_a_case_is_compared_by_okpys_rules(case, passes):
    if passes:
        run_suite([case])
    else:
        with pytest.raises((AssertionError, IndexError, ValueError)):
            run_suite([case])


@linux_only
def test_check50_run_talks_to_a_command():
    asks = "printf 'N: '; read n; echo \"got $n\"; echo end; exit 3"
    process = check50.run(asks).stdin("12").stdout("got 12\n", regex=False)
    assert process.stdout() == "end\n" and process.exit() == 3
    check50.run("printf '? '; cat").stdin(check50.EOF).stdout(check50.EOF).exit(0)
    check50.run("read n; read n").stdin("1", prompt=False).reject(0.01).stdin(
        "2", prompt=False
    ).exit(0)
    for fails in (
        lambda: check50.run(asks).stdin("12").stdout(2),
        lambda: check50.run(asks).stdin("12").stdout("N: "),
        lambda: check50.run(asks).stdin("12").exit(0),
        lambda: check50.run("echo a").stdout(check50.EOF),
        lambda: check50.run("true").stdin("1"),
        lambda: check50.run("true").reject(60),
    ):
        with pytest.raises(check50.Failure):
            fails()
