"""The commands that talk to a person, driven through a real terminal."""

import signal
import sys
from functools import partial

import pytest
from support import COMMAND, ROOT, environment, make_course, run, write

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def talk(work, *words, **variables):
    """Start `grade` in a pseudo-terminal, with these extra environment variables."""
    return pexpect.spawn(
        COMMAND[0],
        [*COMMAND[1:], *map(str, words)],
        cwd=work.folder,
        env=environment(TERM="xterm", **variables),
        encoding="utf-8",
        timeout=60,
        # If a shell runs the tests in the background, they ignore Ctrl-C, and so would the command.
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    )


def converse(terminal, *turns):
    """Wait for a text, type a line, and repeat. `turns` alternates the two. None ends the input."""
    for prompt, typed in zip(turns[::2], turns[1::2], strict=True):
        terminal.expect_exact(prompt)
        if typed is None:
            terminal.sendeof()
        else:
            terminal.sendline(typed)


def ending(terminal):
    """Wait for the command to end. Return its exit status, and its unread output on one line."""
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert "Traceback" not in terminal.before
    return terminal.exitstatus, " ".join(terminal.before.split())


def test_the_quiz_forgives_slips_explains_and_saves(work):
    terminal = talk(work, "quiz", 1)
    converse(
        terminal,
        *("Your choice", "7", "Type a number from 1 to 3", "two", "Type a number", "2."),
        *("Right.", "  max "),
        *("Max player", "4", "Min player", "wants a LOW score", "Leaf", "1", "Game tree", "3"),
        *("Line 1", "6", "Line 2", ""),
        *("another try at the end", "", "Once more", "", "MAX prefers the 4", None),
    )
    status, said = ending(terminal)
    assert (status, "3 of 5 right" in said) == (0, True)
    work.solve(1)
    report = work.run(1, "--format", "json")
    outcomes = [each["outcome"] for each in report.json["questions"]]
    assert (report.score, outcomes) == (10, ["right"] * 3 + ["wrong", "unanswered"])
    assert "Questions: 3 of 5 right, 1 wrong, 1 not answered." in work.run(1).words

    terminal = talk(work, "quiz", 1)
    converse(
        terminal, "Your choice", "", "blank", "", "Max player", "", "answer: 6", "4", "Line 2", ""
    )
    converse(terminal, "Your choice", "q")
    assert "4 of 5 right" in ending(terminal)[1]
    assert "done quiz 4/5" in work.run("list").words


def test_ctrl_c_loses_no_answer_and_a_damaged_file_is_left_alone(work):
    terminal = talk(work, "quiz", 3)
    converse(terminal, "Your answer", "Take 2")
    terminal.expect_exact("a multiple of four")
    terminal.sendintr()
    assert ending(terminal)[0] == 130
    assert "quiz 1/3" in work.run("list").words
    damaged = write(work.file(3, "my-answers.yaml"), "answers: [")
    assert (work.run("quiz", 3).status, damaged.read_text()) == (2, "answers: [")
    work.solve(3)
    report = work.run(3, "--format", "json")
    assert (report.score, "No answers were read" in report.json["warnings"][0]) == (10, True)


def test_nim_against_a_right_and_a_broken_program(work):
    work.solve(3)
    terminal = talk(work, "play", 3)
    converse(terminal, "(15 left)", "4", "not a legal move", "", "not a legal move", "3")
    converse(terminal, "(11 left)", "3", "(7 left)", "3", "(3 left)", "3")
    status, said = ending(terminal)
    assert (status, said.endswith("(0 left) You win.")) == (0, True)

    work.solve(2)
    terminal = talk(work, "play", 2, "--second")
    converse(terminal, "(12 left)", "1", "(8 left)", "2", "(4 left)", None)
    assert ending(terminal)[0] == 0

    work.solve(3, "wrong/no-move-when-lost.py")
    terminal = talk(work, "play", 3)
    converse(terminal, "(15 left)", "3")
    status, said = ending(terminal)
    assert (status, "which is not a legal move" in said) == (1, True)


@pytest.mark.parametrize(
    ("number", "game"), [(10, "tic-tac-toe"), (13, "nim"), (14, "connect four")]
)
def test_a_reference_that_starts_does_not_lose(work, number, game):
    work.solve(number)
    terminal, moves = talk(work, "play", number, "--game", game, "--second"), []
    while terminal.expect([r"(?:Play|Take) \((\d)", "You win", "Your program wins|A draw"]) == 0:
        moves.append(terminal.before)
        terminal.sendline(terminal.match[1])
    assert "You win" not in terminal.after and ending(terminal)[0] == 0
    if number == 14:
        board = moves[0].partition("plays 2.")[2].split()
        assert "".join(board) == "....X.O.X.XOOO.X.XXXO.O.OXOXXOXOOOXOXOXOXX-------1234567"


def test_a_long_lesson_goes_through_the_pager_and_java_is_for_those_who_use_it(work, tmp_path):
    terminal = talk(work, "learn", 2, PAGER="sed s/^/paged:/", MANPAGER="")
    said = ending(terminal)[1]
    assert ("paged:" in said, "Java" in said) == (True, False)
    run("init", tmp_path / "java", "--language", "java")
    assert "the JVM" in run("learn", 2, cwd=tmp_path / "java").words


def test_tic_tac_toe(work):
    write(work.file(7), "def best_move(board):\n    return board.index('.')\n")
    terminal = talk(work, "play", 7)
    converse(terminal, "Play (0, 1", "4", "plays 0", "0", "not a legal", "x", "not a legal", "2")
    converse(terminal, "plays 1", "6")
    status, said = ending(terminal)
    assert (status, said.endswith("O O X . X . X . . You win.")) == (0, True)
    assert "Open exercises" in work.run("play", 3).err
    assert "exercise-02, exercise-03" in work.run("play", 1).err


@pytest.mark.parametrize("stop", ["q", None, "ctrl-c"])
def test_watch_regrades_on_save_and_points_onwards(work, stop):
    terminal = talk(work, "watch")
    converse(terminal, "Not started", "x", "Save to grade", "h")
    terminal.expect_exact("Hint 1 of 3")
    if stop == "q":
        work.solve(1, "wrong/turn-never-flips.py")
        terminal.expect_exact("This behaves like: turn-never-flips")
        work.solve(1)
        terminal.expect_exact("Next: read `grade learn exercise-02`")
        work.solve(3)
        terminal.expect_exact("Next: read `grade learn exercise-04`")
    if stop == "ctrl-c":
        terminal.sendintr()
    else:
        converse(terminal, "", stop)
    assert ending(terminal)[0] == 0


def test_the_solution_comes_after_full_marks_or_on_confirmation(work):
    reference = (ROOT / "solutions/exercise-01/solution.py").read_text()
    for typed, is_shown in (("", False), (None, False), ("Y", True)):
        terminal = talk(work, "solution", 1)
        converse(terminal, "[y/N]", typed)
        status, said = ending(terminal)
        assert (status == 0, "def minimax" in said) == (is_shown, is_shown)
    work.solve(1, "right/" + min((ROOT / "solutions/exercise-01/right").glob("*.py")).name)
    assert work.run("solution", 1).out == reference


def test_a_course_without_solutions_shows_none(tmp_path):
    course = make_course(tmp_path, "", "def f(): pass")
    (course / "solutions/task/solution.py").unlink()
    assert "no solution" in run("solution", "task", "--yes", cwd=course).err


def test_each_hint_comes_once_more_and_a_score_lasts_until_the_file_changes(work):
    shown = [work.run("hint", 3).out.count("Hint ") for _ in range(4)]
    assert shown == [1, 2, 3, 3]
    work.solve(3, "wrong/always-takes-most.py")
    work.run(3)
    assert "2.5 so far" in work.run("list").out
    write(work.file(3), "def best_move(sticks): return 1")
    assert work.run("list", "--format", "json").json["exercises"][2]["score"] is None


def test_a_lesson_shows_calls_but_not_the_solution(work):
    status, styled = ending(talk(work, "learn", 1, PAGER="cat", MANPAGER=""))
    plain = work.run("learn", 1, env={"PYTHONIOENCODING": "cp1252"}, encoding="cp1252").out
    assert (status, "\x1b[" in styled, "\x1b[" in plain) == (0, True, False)
    assert "| | minimax(9, True) -> 9" in plain
    assert "## The task" in plain
    assert "def minimax" not in plain


def test_quitting_in_the_middle_of_an_answer_saves_none_of_it(work):
    terminal = talk(work, "quiz", 1)
    converse(terminal, "Your choice", "", "blank", "", "Max player", "")
    converse(terminal, "Line 1", "4", "Line 2", "q")
    assert "How long does minimax take" not in ending(terminal)[1]
    assert not work.file(1, "my-answers.yaml").exists()
