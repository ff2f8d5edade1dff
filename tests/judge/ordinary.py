"""Compares our scores with plain pytest's, on suites of the kind that teachers usually write.

Each file in `ordinary/` has a suite, a reference, and four programs in other styles. The files are
model-written. Usage: python tests/judge/ordinary.py [FOLDER]
"""

import csv
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent.parent))

from plain_pytest import under_pytest
from support import make_course, run, write

FOLDER = Path(__file__).with_name("ordinary")


def sections(path):
    """Return the parts of a text file by name. Each part starts with a line `=== NAME`."""
    _, *pieces = re.split(r"(?m)^=== (.+)\n", path.read_text(encoding="utf-8"))
    return dict(zip(pieces[0::2], pieces[1::2], strict=True))


def compare(suite, reference, programs, top, yaml=""):
    """Grade programs in a batch and under plain pytest, and return three values for each by name.

    The values are the number of checks that it passes in the batch (or the reason why its mark is
    held), the number that it passes under plain pytest, and the number of checks.
    """
    course = make_course(top / "course", suite.encode(), reference.encode(), yaml)
    for number, source in enumerate(programs.values()):
        write(top / f"class/p{number}/solution.py", source.encode())
    run("batch", "class", "--course", course, "-e", "task", "--out", "marks", "--jobs", 1, cwd=top)
    with open(top / "marks/grades.csv", encoding="utf-8-sig") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    found = {}
    for number, (name, source) in enumerate(programs.items()):
        verdicts, _ = under_pytest(top / f"plain{number}", suite, source, {})
        row = rows[f"p{number}"]
        ours = row["held"] or round(float(row["score"]) / 10 * len(verdicts))
        found[name] = ours, sum(verdicts), len(verdicts)
    return found


def compare_file(path, top):
    programs = sections(path)
    return compare(programs.pop("suite"), programs.pop("reference"), programs, top)


def main(folder=FOLDER):
    counts = Counter()
    for path in sorted(Path(folder).glob("*.txt")):
        with tempfile.TemporaryDirectory() as temporary:
            for name, (ours, plain, _) in compare_file(path, Path(temporary)).items():
                kind = "the same" if ours == plain else "held" if type(ours) is str else "different"
                counts[f"{name.partition(':')[0]}, {kind}"] += 1
                if ours != plain:
                    print(f"{path.stem}, {name}: {ours}, and {plain} under pytest", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
