"""Puts a long run of one fragment into each sample, in many places. Exits 1 if one is slow.

A fuzzer's inputs are too short to show a step that takes quadratic time.
Usage: python tests/fuzzing/long_runs.py [TARGET]...
"""

import random
import signal
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))
from targets import SEEDS, download

FRAGMENTS = [
    *" \n\t_-1a.,/([{<'\"#\\",
    "a_",
    "1_",
    " - ",
    "1-",
    "a ",
    "2020 ",
    "a\n",
    "/*",
    "a(",
    "a,",
]
FRAGMENTS += [
    "def f():\n",
    "def f(): pass\n",
    "\n ",
    "import a\n",
    "- a\n",
    '",\\n"%a',
    "int f(){}",
    "a$",
    ".py",
]
PLACES, MOST_SECONDS, MOST_FOR_NAMES = 4, 10, 0.3
LENGTH, LONGEST_NAME = 200_000, 15_000


class Slow(BaseException):
    pass


def interrupt(*_):
    raise Slow


def slow_step(target, data, folder):
    signal.setitimer(signal.ITIMER_PROF, MOST_FOR_NAMES if target is download else MOST_SECONDS)
    try:
        target(data, folder)
    except Slow as error:
        step = [each for each in traceback.extract_tb(error.__traceback__) if "grader" in each[0]]
        return f"{step[-1].filename}:{step[-1].lineno}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main(*names):
    signal.signal(signal.SIGPROF, interrupt)
    chance, runs, slow = random.Random(0), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        for target in (each for each in SEEDS if each.__name__ in names or not names):
            length = LONGEST_NAME if target is download else LENGTH
            for fragment in FRAGMENTS:
                for sample in [b"", *chance.choices(SEEDS[target], k=PLACES)]:
                    starts = [0, *(n + 1 for n, byte in enumerate(sample) if byte in b"\n _")]
                    place = chance.choice(starts)
                    data = (
                        sample[:place]
                        + fragment.encode() * (length // len(fragment))
                        + sample[place:]
                    )
                    runs += 1
                    if step := slow_step(target, data, Path(folder)):
                        slow += 1
                        print(
                            f"{target.__name__}: {fragment!r} at byte {place}: {step}", flush=True
                        )
    print(f"{runs - slow} of {runs} inputs were dealt with in time")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
