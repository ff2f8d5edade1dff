"""Coverage-guided fuzzing of one target, within caps on time and memory. It needs atheris.

Usage: python tests/fuzzing/fuzz.py TARGET [SECONDS]
An input that fails is saved in the current folder.
"""

import sys
import tempfile
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parent.parent))
with atheris.instrument_imports(include=["grader"]):
    from targets import SEEDS


def main(name, seconds="60"):
    (target,) = (each for each in SEEDS if each.__name__ == name)
    with tempfile.TemporaryDirectory() as temporary:
        corpus, folder = Path(temporary, "corpus"), Path(temporary)
        corpus.mkdir()
        for number, data in enumerate(SEEDS[target]):
            (corpus / str(number)).write_bytes(data)
        caps = [f"-max_total_time={seconds}", "-timeout=5", "-rss_limit_mb=500", "-max_len=8192"]
        atheris.Setup([name, str(corpus), "-seed=1", *caps], lambda data: target(data, folder))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
