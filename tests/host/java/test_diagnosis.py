"""A Java program with a listed mistake gets the same name as a Python one.

Each program is the reference with one change. The expected names are model-labelled.
"""

import pytest
from support import ROOT, grade_each, write

from grader.classroom.intake.model import BatchScope
from grader.classroom.intake.sorter import Sorter
from grader.course.catalogue import builtin
from grader.lms.reading import read_download

LOOP = "take <= 3 && take <= sticks"
MISTAKES = {
    1: {
        "turn-never-flips": ("!isMax", "isMax"),
        "always-max": (
            "isMax ? Math.max(best, value) : Math.min(best, value)",
            "best == Double.POSITIVE_INFINITY ? value : Math.max(best, value)",
        ),
        "best-starts-at-zero": ("Double.NEGATIVE_INFINITY", "Double.MIN_VALUE"),
        "returns-inside-loop": (
            "Math.min(best, value);",
            "Math.min(best, value); if (true) break;",
        ),
        "two-children-only": (
            ": node.children())",
            ": List.of(node.children().get(0), node.children().get(1)))",
        ),
    },
    2: {
        "empty-pile-wins": ("return -1;", "return 1;"),
        "never-takes-three": ("take <= 3", "take < 3"),
        "no-negation": ("-negamax", "negamax"),
        "takes-too-many": (LOOP, "take <= 3"),
    },
    3: {
        "always-takes-most": ("negamax(sticks - take) == -1", "take == Math.min(3, sticks)"),
        "no-move-when-lost": ("return 1;", "return -1;"),
        "picks-opponents-win": ("take) == -1", "take) == 1"),
        "returns-remaining": ("return take;", "return sticks - take;"),
    },
    4: {
        "color-never-flips": ("-color", "color"),
        "leaf-ignores-color": ("color * node", "node"),
        "no-negation": ("-negamax", "negamax"),
    },
    5: {
        "no-memo": ("memo[pile] == null", "true"),
        "assumes-one-two-three": (": takes)", ": new int[] {1, 2, 3})"),
        "never-takes-last-stick": ("take <= pile", "take < pile"),
        "cache-ignores-takes": (
            "new Boolean[sticks + 1]);\n    }",
            "ALL); } static Boolean[] ALL = new Boolean[201];",
        ),
    },
    6: {
        "misses-equal-cutoff": ("alpha >= beta", "alpha > beta"),
        "never-prunes": ("alpha >= beta", "false"),
        "turn-never-flips": ("!isMax", "isMax"),
    },
    7: {
        "misses-a-diagonal": (", {2, 4, 6}", ""),
        "plays-on-after-a-win": ("if (isWon(board)) {\n            return null;\n        }", ""),
        "no-move-when-lost": ("Integer.MIN_VALUE", "-1"),
    },
}


@pytest.mark.parametrize("number", MISTAKES)
def test_each_is_routed_to_its_exercise_and_named(tmp_path, number):
    id, paths = f"exercise-0{number}", {}
    reference = (ROOT / "solutions" / id / "Main.java").read_text(encoding="utf-8")
    for student, (mistake, (old, new)) in zip("abcde", MISTAKES[number].items(), strict=False):
        assert old in reference
        paths[mistake] = write(tmp_path / student / "Main.java", reference.replace(old, new, 1))
    scope, works, _ = Sorter(builtin(), BatchScope(), ()).sort(read_download(tmp_path, builtin()))
    assert scope.assigned == {id}
    exercise = next(iter(works[id].values())).exercise
    results = grade_each(exercise, paths, with_feedback=True)
    named = [result.mistakes for result in results.values()]
    assert named == list(MISTAKES[number])
