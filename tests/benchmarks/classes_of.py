"""Invented classes for the benchmarks, and the two suites that they are graded with."""

import random
import shutil

from harness import ROOT

from grader.games.trees import random_tree, value

TESTS, TREES = 10, 200


def programs(count, exercise="exercise-01"):
    """Each is distinct, as text and as a syntax tree. Every third is wrong."""
    folder = ROOT / "solutions" / exercise
    right = [folder / "solution.py", *sorted(folder.glob("right/*.py"))]
    wrong = sorted(folder.glob("wrong/*.py"))
    for number in range(count):
        paths = wrong if number % 3 == 0 else right
        source = paths[number // 3 % len(paths)].read_text(encoding="utf-8")
        yield f"{source}\nSTUDENT = {number}\n"


def hand_in(folder, count):
    folder.mkdir()
    for number, source in enumerate(programs(count)):
        (folder / f"s{number:05}.py").write_text(source, encoding="utf-8")


def unittest_course(folder):
    """Exercise 01's programs and practice inputs, with a suite that unittest can run too."""
    chance = random.Random(0)
    trees = [
        random_tree(chance, 3, widths=(2, 3), stop=0.2, leaves=range(-9, 10)) for _ in range(TREES)
    ]
    cases = [(tree, n % 2 == 0, value(tree, n % 2 == 0)) for n, tree in enumerate(trees)]
    lines = ["import unittest", "from solution import minimax", "class Trees(unittest.TestCase):"]
    for test in range(TESTS):
        lines.append(f"    def test_{test}(self):")
        lines.append(f"        for tree, is_max, expected in {cases[test::TESTS]}:")
        lines.append("            self.assertEqual(minimax(tree, is_max), expected)")
    public, private = folder / "exercises/trees", folder / "solutions/trees"
    skipped = shutil.ignore_patterns("test_*", "*.java", "answers.yaml", "practice.json")
    shutil.copytree(ROOT / "solutions/exercise-01", private, ignore=skipped)
    (private / "test_trees.py").write_text("\n".join(lines) + "\n")
    public.mkdir(parents=True)
    shutil.copy(ROOT / "exercises/exercise-01/solution.py", public)
    (public / "exercise.yaml").write_text("title: Trees\ndrawings: {function: minimax, kind: tree}")
    return folder
