"""`grade new --from`, and the change to the rules of Nim that its guide describes."""

import shutil

from support import BEST_MOVE, ROOT, run, write


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_a_copy_grades_as_the_original_does_under_its_own_id(tmp_path):
    assert run("new", "nim", "--from", 3, cwd=tmp_path).status == 0
    wrong = ROOT / "solutions/exercise-03/wrong/no-move-when-lost.py"
    copy, original = (
        run("nim", wrong, "--format", "json", cwd=tmp_path),
        run(3, wrong, "--format", "json"),
    )
    assert copy.json | {"exercise": "exercise-03", "course": None} == original.json
    texts = b"".join(each.read_bytes() for each in (tmp_path / "exercises/nim").iterdir())
    assert (texts.count(b"exercise-03"), b"grade nim" in texts) == (1, True)
    for id, options, words in [
        ("nim", [3], "already has"),
        ("other", [99], "99"),
        ("other", [3, "--solution", wrong], "Leave out"),
    ]:
        refused = run("new", id, "--from", *options, cwd=tmp_path)
        assert (refused.status, words in refused.err) == (2, True)


def test_verify_points_to_all_that_must_follow_when_the_last_stick_loses(tmp_path):
    run("new", "nim", "--from", 3, cwd=tmp_path)
    public, private = tmp_path / "exercises/nim", tmp_path / "solutions/nim"
    yaml = public / "exercise.yaml"
    replace_in(private / "solution.py", "return -1", "return 1")
    for each in (public / "Main.java", private / "Main.java"):
        each.unlink()
    replace_in(yaml, "java:\n  - static int bestMove(int sticks)\n", "")
    shutil.rmtree(private / "wrong")
    said = run("verify", "--seeds", 1, cwd=tmp_path).words
    for words in (
        *("best_move(6) expects 2", "solution.py: this right program", "test_best_move.py"),
        *("Nim(15, (1, 2, 3), False)", "last_stick_wins: false", "question_makers.py"),
        *("lesson.md: the reference has changed", '"task" is still', '"questions" is still'),
    ):
        assert words in said

    replace_in(yaml, "returns: 2", "returns: 1")
    replace_in(yaml, "call: best_move(4)", "call: best_move(5)")
    replace_in(yaml, "Nim(15)", "Nim(15, (1, 2, 3), False)")
    replace_in(yaml, "kind: sticks", "kind: sticks\n    last_stick_wins: false")
    rule = "[sticks % 4] if sticks % 4 else [1, 2, 3]"
    for name in ("test_best_move.py", "practice.py"):
        replace_in(
            private / name, rule, "[(sticks - 1) % 4] if sticks % 4 != 1 else [1, 2, 3][:sticks]"
        )
    replace_in(private / "question_makers.py", "(4, 8, 12, 16)", "(5, 9, 13, 17)")
    replace_in(
        public / "lesson.md",
        "print(best_move(3))\n```\n\n```output\n3",
        "print(best_move(3))\n```\n\n```output\n2",
    )
    shutil.rmtree(private / "right")
    write(private / "wrong/old-rule.py", f'"""This plays as if the last stick won."""\n{BEST_MOVE}')
    done = run("verify", "--seeds", 1, cwd=tmp_path)
    assert done.status == 0, done.out
    report = run("nim", private / "wrong/old-rule.py", cwd=tmp_path).words
    assert "best_move(2) expected 1, actual 2" in report and "The winning move, 1," in report
