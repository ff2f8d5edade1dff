"""`grade batch --try-longer` shows what the time-outs would score, and changes nothing."""

import json
import shutil

from classes import DOUBLE, FOUR_CHECKS, replace_in, right_up_to
from support import make_course, write

LIMITS = "limits: {cpu_seconds: 0.1}"
BURN = """\
import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def slow_on(seconds_by_input):
    """Return a right program that first uses some CPU time on some inputs."""
    return f"{BURN}def double(n):\n    burn({seconds_by_input}.get(n, 0))\n    return 2 * n\n"


def test_the_suggested_limit_gives_the_score_that_was_shown(real_room):
    room = real_room
    room.own_course(yaml=LIMITS)
    programs = {"ann": slow_on({4: 0.25}), "bo": slow_on({4: 99}), "cy": right_up_to(2)}
    room.hand_in({f"{name}.py": text for name, text in programs.items()})
    assert "2 submissions ran out of time" in (summary := room.run().words)
    assert "grade batch --out marks --try-longer" in summary
    before = room.rows

    words = room.run("--try-longer", 5).words
    assert "ann: would score 10 / 10, and has 7.5 / 10. It needed up to" in words
    assert "bo: gains nothing. It would score 7.5 / 10. It still ran out of time" in words
    assert "cy:" not in words
    assert room.rows == before

    limit = words.partition("To make all these scores count")[2].split("`")[1]
    assert limit.startswith("cpu_seconds: ")
    replace_in(room.folder / "exercises/task/exercise.yaml", "cpu_seconds: 0.1", limit)
    room.grade()
    assert room.column("score") == {"ann": "10", "bo": "7.5", "cy": "5"}


def test_it_names_the_limit_that_was_met(real_room):
    room = real_room
    room.own_course(yaml="limits: {cpu_seconds: 1, wait_seconds: 0.1, total_seconds: 0.3}")
    sleepy = "import time\ndef double(n):\n    time.sleep(0.4 * (n == 4))\n    return 2 * n\n"
    room.hand_in({"ann.py": sleepy, "bo.py": slow_on({1: 0.35})})
    ann, bo = room.grade("--try-longer")["time_outs"]
    assert (ann["longer_score"], list(ann["limits"])) == (10, ["wait_seconds", "total_seconds"])
    assert (bo["score"], bo["longer_score"], list(bo["limits"])) == (2.5, 10, ["total_seconds"])
    assert bo["used"]["total_seconds"] >= 0.3


def test_a_script_and_a_slow_load_count_too(real_room):
    room = real_room
    yaml = "examples: {input: 2, prints: 4}\nlimits: {cpu_seconds: 0.1, total_seconds: 0.15}"
    script = "if __name__ == '__main__':\n    {}print(double(int(input())))\n"
    make_course(room.folder, FOUR_CHECKS, DOUBLE + script.format(""), yaml)
    table = BURN + "TWO = burn(0.3) or 2\ndef double(n):\n    return TWO * n\n"
    room.hand_in({"ann.py": BURN + DOUBLE + script.format("burn(0.3); "), "bo.py": table})
    ann, bo = room.grade("--try-longer")["time_outs"]
    assert [(each["score"], each["longer_score"]) for each in (ann, bo)] == [(8, 10), (0, 8)]
    limits = {key: max(ann["limits"][key], bo["limits"][key]) for key in ann["limits"]}
    changed = f"title: A task\n{yaml.partition('limits')[0]}limits: {json.dumps(limits)}"
    write(room.folder / "exercises/task/exercise.yaml", changed)
    room.grade()
    assert room.column("score") == {"ann": "10", "bo": "8"}


def test_a_tests_own_limit_is_named(real_room):
    suite = "import pytest, solution\n@pytest.mark.timeout(0.1)\ndef test_it(): solution.double(1)"
    real_room.own_course(suite)
    real_room.hand_in({"ann.py": slow_on({1: 99})})
    assert "`timeout` marker" in real_room.run("--try-longer").words


def test_without_time_outs_or_without_the_course(real_room):
    room = real_room
    make_course(room.folder / "course", FOUR_CHECKS, DOUBLE)
    room.hand_in({"ann.py": right_up_to(2)})
    assert "--try-longer" not in room.run("--course", "course").words
    assert "No work ran out of time" in room.run("--try-longer").words
    assert "from 2 to 1000" in room.refusal("--try-longer", "1")
    shutil.rmtree(room.folder / "course")
    assert "has to run the students' code" in room.refusal("--try-longer")
