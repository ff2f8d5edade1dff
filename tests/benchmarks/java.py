"""Times Java submissions beside `javac` plus `java` on the same file. Exits 1 on a miss."""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import GRADE, ROOT, check_verdicts, seconds

ROUNDS, CLASS = 10, 100
MOST_FOR_ONE, MOST_IN_A_BATCH = 1.5, 1
MAIN = "    public static void main(String[] a) { System.out.println(bestMove(18)); }\n}\n"


def program(number, is_wrong):
    source = (ROOT / "solutions/exercise-03/Main.java").read_text(encoding="utf-8")
    source = source.replace("return 1;", "return 0;") if is_wrong else source
    return f"{source.rstrip().removesuffix('}')}    static int student = {number};\n{MAIN}"


def baseline(folder):
    return seconds(["javac", "Main.java"], folder, 0) + seconds(["java", "Main"], folder, 0)


def main():
    missed = False
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        for is_wrong in (False, True):
            (top / "Main.java").write_text(program(0, is_wrong))
            command = [GRADE, "exercise-03", "Main.java"]
            times = [(seconds(command, top, is_wrong), baseline(top)) for _ in range(ROUNDS + 1)]
            ours, plain = map(statistics.median, zip(*times[1:], strict=True))
            print(
                f"{'wrong' if is_wrong else 'right'}: grade {ours:.2f} s, javac and java "
                f"{plain:.2f} s, ratio {ours / plain:.2f} (at most {MOST_FOR_ONE})"
            )
            missed |= ours / plain > MOST_FOR_ONE
        (top / "class").mkdir()
        for number in range(CLASS):
            (top / f"class/s{number:03}.java").write_text(program(number, number % 3 == 0))
        each = seconds([GRADE, "batch", "class", "--out", "marks"], top, 0) / CLASS
        plain = statistics.median(baseline(top) for _ in range(ROUNDS))
        check_verdicts(top / "marks", CLASS)
    print(f"{CLASS} submissions: {each:.3f} s each, ratio {each / plain:.2f} (under 1)")
    return missed or each / plain >= MOST_IN_A_BATCH


if __name__ == "__main__":
    sys.exit(main())
