"""Records what a release stores, and what its commands then say, for `test_released.py`.

Usage: python tests/released/record.py GRADE ARCHIVE
GRADE is the `grade` command of that release. Never record an archive again with a later one.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RIGHT = "def double(n):\n    return 2 * n\n"
SQUARES = "def double(n):\n    return n * n\n"
COURSE = {
    "exercises/twice/exercise.yaml": """\
format: 1
title: Twice
task: Write `double(n)`.
examples: [{call: double(2), returns: 4, weight: 2}]
rules: [may_not_call: [sum]]
files: [table.txt]
hints: [Multiply., By two.]
questions: [{id: why, kind: short, ask: By what?, practice: true}]
limits: {cpu_seconds: 1}
""",
    "exercises/twice/solution.py": "def double(n):\n    raise NotImplementedError\n",
    "exercises/twice/table.txt": "3 5\n",
    "solutions/twice/solution.py": RIGHT,
    "solutions/twice/answers.yaml": "format: 1\nanswers: [{id: why, accept: [two], why: Twice.}]\n",
    "solutions/twice/practice.py": "def calls():\n    return [f'double({n})' for n in range(5)]\n",
    "solutions/twice/wrong/squares.py": f'"""It seems to square."""\n{SQUARES}',
    "solutions/twice/test_twice.py": """\
import pytest
from solution import double
from grader.judge import reference, seeded

@pytest.mark.weight(5)
@pytest.mark.hint("Try a large number.")
def test_large():
    n = seeded("n").randrange(10, 1000)
    assert double(n) == reference().double(n)

@pytest.mark.parametrize("n", [0, 2, 3])
def test_small(n):
    assert double(n) == 2 * n
""",
}
ANSWERS = "format: 1\nexercise: twice\nanswers: [{id: why, answer: two}]\n"
CLASS = {
    "class/ada/solution.py": RIGHT,
    "class/ada/my-answers.yaml": ANSWERS,
    "class/bo.py": SQUARES,
    "class/cy (2).py": "def double(n:\n",
    "class/di.py": SQUARES + "# Mine.\n",
    "book.csv": "ID,Name,Twice\nada,Ada,\nbo,Bo,\nc7,Cy,\ndi,Di,\ned,Ed,\n",
}
DECISIONS = {
    "marks/policy.yaml": "format: 1\ndue: 2026-03-04\ntimezone: UTC\nmissing: zero\n",
    "marks/overrides.csv": "student_id,exercise,score,reason\ndi,twice,9.5,Shown in class\n",
    "marks/extensions.csv": "student_id,exercise,until\nbo,,2 days\n",
    "marks/matches.csv": "student_id,gradebook_id\ncy (2),c7\n",
}
BATCH = "batch class --course course --out marks --gradebook book.csv --format json"
ASKED = [
    (".", "verify --course course --format json"),
    (".", "twice class/bo.py --course course --seed 3 --teacher --format json"),
    ("work", "list --format json"),
    ("work", "3 --format json"),
    ("handout", "list --format json"),
    ("handout", "twice --format json"),
    (".", BATCH),
]


def record(grade, top):
    def run(folder, words):
        command = [grade, *words.split()]
        done = subprocess.run(command, cwd=top / folder, capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return done

    def write(files, folder="."):
        for name, text in files.items():
            (path := top / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

    write(COURSE, "course"), write(CLASS)
    for words in ("verify --course course", "handout handout --course course", "init work", BATCH):
        run(".", words)
    write(DECISIONS)
    write({"solution.py": SQUARES, "my-answers.yaml": ANSWERS}, "handout/exercises/twice")
    write({"solution.py": "def best_move(n): return min(3, n)\n"}, "work/exercises/exercise-03")
    for folder, words in ("work", "3"), ("work", "hint 3"), ("handout", "twice"), (".", BATCH):
        run(folder, words)
    said = [[*each, (done := run(*each)).returncode, json.loads(done.stdout)] for each in ASKED]
    write({"said.json": json.dumps(said, indent=1)})
    for cache in list(top.rglob("__pycache__")):
        shutil.rmtree(cache)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record(sys.argv[1], Path(temporary))
        shutil.make_archive(sys.argv[2].removesuffix(".zip"), "zip", temporary)
