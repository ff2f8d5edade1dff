"""Times each reference, and a program that always loops. Exits 1 if a reference is slow."""

import sys
import tempfile
from pathlib import Path

from harness import GRADE, PLAIN_PYTEST, ROOT, medians, plain_folder, seconds

from grader.course.catalogue import builtin
from grader.course.exercise import Exercise

ROUNDS = 3
MOST_FOR_REFERENCE = 2


def main():
    missed = False
    for id in builtin().ids:
        exercise = Exercise.load(ROOT, id)
        loops = "".join(f"def {name}(*args):\n    while True: pass\n" for name in exercise.wanted)
        command = [GRADE, id, "solution.py"]
        with tempfile.TemporaryDirectory() as temporary:
            source = exercise.reference.read_text(encoding="utf-8")
            folder = plain_folder(Path(temporary, "work"), id, source)
            ours, plain = medians([command, PLAIN_PYTEST], folder, 0, ROUNDS)
            (folder / "solution.py").write_text(loops)
            looping = seconds(command, folder, 1)
            (folder / "solution.py").write_text(f"{loops}print({next(iter(exercise.wanted))}())\n")
            calling = seconds(command, folder, 1)
        print(
            f"{id}: reference {ours:.2f} s ({ours / plain:.2f} times plain pytest), "
            f"endless loop {looping:.1f} s, also called at the top level {calling:.1f} s",
            flush=True,
        )
        missed |= ours > MOST_FOR_REFERENCE
    return missed


if __name__ == "__main__":
    sys.exit(main())
