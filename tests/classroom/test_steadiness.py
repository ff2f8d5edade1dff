"""Neither a busy machine nor a killed process changes a grade, or leaves anything behind."""

import contextlib
import random
import re
import shutil
import subprocess
import time

import psutil
import pytest
from classes import GREEDY, NEARLY, RIGHT
from support import COMMAND, ROOT, environment, eventually, linux_only, processes_in, role_of

from grader.sandbox.choice import MAX_ATTEMPTS

pytestmark = linux_only

SCORES = ["10", "2.5", "8.5"]
NAP = "import time\ntime.sleep(0.06)\n"
STUDENTS, MAX_KILLS = 30, 12


@pytest.mark.parametrize(("seed", "isolation"), [(1, "separate"), (2, "shared")])
def test_killing_processes_at_random_changes_no_grade(real_room, seed, isolation):
    for part in ("exercises/exercise-03", "solutions/exercise-03"):
        shutil.copytree(ROOT / part, real_room.folder / "course" / part)
    spec = real_room.folder / "course/exercises/exercise-03/exercise.yaml"
    spec.write_text(re.sub(r"(?m)^java:.*(\n .*)*", f"isolation: {isolation}", spec.read_text()))
    sources = [RIGHT, GREEDY, NEARLY]
    real_room.hand_in({f"s{n:02}.py": f"{NAP}{sources[n % 3]}N = {n}\n" for n in range(STUDENTS)})
    (temporary := real_room.folder / "tmp").mkdir()
    chance = random.Random(seed)
    killed, max_open_files = [], 0
    command = [*COMMAND, *real_room.words("--jobs", 2, "--course", "course")]
    with subprocess.Popen(
        command, cwd=real_room.folder, env=environment(TMPDIR=str(temporary))
    ) as batch:
        top = psutil.Process(batch.pid)
        while batch.poll() is None:
            time.sleep(chance.uniform(0.05, 0.3))
            wanted = ["host", "judge", "worker", "template"][len(killed) % 4]
            with contextlib.suppress(psutil.Error, ValueError, IndexError):
                max_open_files = max(max_open_files, top.num_fds())
                family = top.children(recursive=True)
                if len(killed) < MAX_KILLS:
                    chance.choice([each for each in family if role_of(each, top) == wanted]).kill()
                    killed.append(wanted)
    assert len(killed) >= 4
    if batch.returncode == 3:  # Every try at some submission was killed, so it has no score.
        left = [row for row in real_room.rows if row["status"] == "grader_error"]
        assert 0 < len(left) <= len(killed) // MAX_ATTEMPTS
        assert all(
            row["score"] in ("", SCORES[int(row["student_id"][1:]) % 3]) for row in real_room.rows
        )
        real_room.grade()
    assert batch.returncode in (0, 3)
    assert list(real_room.scores.values()) == [10, 2.5, 8.5] * (STUDENTS // 3)
    assert real_room.column("mistake") == {
        f"s{n:02}": ["", "always-takes-most", "no-move-when-lost"][n % 3] for n in range(STUDENTS)
    }
    assert max_open_files < 20
    assert eventually(lambda: not processes_in(temporary) and not any(temporary.iterdir()), 5)


def test_a_judge_that_stands_in_line_does_not_make_the_submission_wait(judge):
    suite = """
        import os, subprocess, sys
        from solution import f
        def test_it():
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
            busy = "import time\\nwhile time.process_time() < 5: pass"
            rivals = [subprocess.Popen([sys.executable, "-c", busy]) for _ in range(4)]
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # It never preempts.
            os.nice(7)
            try:
                assert all(f() for _ in range(250))
            finally:
                for rival in rivals:
                    rival.kill()
    """
    source = "def f(): return sum(range(5000))\n"
    assert judge(suite, source, yaml="limits: {wait_seconds: 0.3}").score == 10
