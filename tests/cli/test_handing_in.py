"""`grade submit`, and words like it, say what to hand in."""

import pytest
from support import make_course, run, write

DOUBLE = "def double(n):\n    return 2 * n\n"
SUITE = "from solution import double\ndef test_it(): assert double(2) == 4\n"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A workspace in which only `lab` has been started. Its course also has `other`."""
    top = tmp_path_factory.mktemp("handing-in")
    for id in ("lab", "other"):
        make_course(top / "course", SUITE, DOUBLE, id=id)
    run("init", top / "work", "--course", top / "course")
    write(top / "work/exercises/lab/solution.py", f"import tools\n{DOUBLE}")
    write(top / "work/exercises/lab/tools.py", "")
    write(top / "work/exercises/lab/scratch.py", "")
    write(top / "work/mine.py", DOUBLE)
    return top / "work"


LAB = "hand in exercises/lab/solution.py and exercises/lab/tools.py."


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("submit", LAB),
        ("Hand-In", LAB),
        ("sumbit", LAB),
        ("turn in other", "hand in exercises/other/solution.py."),
        ("upload lab mine.py", "Hand in mine.py."),
    ],
)
def test_it_names_the_files(work, command, words):
    result = run(*command.split(), cwd=work)
    assert result.status == 2
    assert "nothing was handed in" in result.words
    assert words in result.words.replace("\\", "/")
    assert ("exercises/other" in result.words.replace("\\", "/")) == ("other" in command)


@pytest.mark.parametrize(
    ("command", "words"),
    [("handot", 'Did you mean "handout"'), ("lab mine.py more", "unrecognized arguments: more")],
)
def test_other_mistakes_keep_their_messages(work, command, words):
    assert words in run(*command.split(), cwd=work).words


def test_an_exercise_may_have_such_an_id(tmp_path):
    course = make_course(tmp_path / "course", SUITE, DOUBLE, id="submit")
    assert run("submit", write(tmp_path / "a.py", DOUBLE), "--course", course).status == 0
