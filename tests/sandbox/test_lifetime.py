"""No process or folder outlives the command, and confinement is reported honestly."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import COMMAND, environment, eventually, linux_only, processes_in, role_of, run, write

from grader.sandbox.meters import PortableMeter

pytestmark = linux_only

STUBBORN = """
    import signal, time
    def best_move(sticks):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        open("running", "w")
        time.sleep(60)
"""


@pytest.fixture
def running(tmp_path):
    """Yield the command's process while a submission is running, and its temporary folder."""
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    with subprocess.Popen(
        [*COMMAND, "3", write(tmp_path / "solution.py", STUBBORN), "--format", "json"],
        env=environment(TMPDIR=str(temporary)),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert eventually(lambda: list(temporary.glob("*/running")))
        assert len(processes_in(temporary)) >= 2
        yield process, temporary
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing(way, running, number):
    process, temporary = running
    os.killpg(process.pid, number)
    assert process.communicate() == ("", "Interrupted.\n")
    assert (process.returncode, list(temporary.iterdir())) == (130, [])
    # The resource tracker of `multiprocessing` ends a moment after the command does.
    assert eventually(lambda: not processes_in(temporary), seconds=2)


def test_sigkill_leaves_no_process(way, running):
    process, temporary = running
    process.kill()
    assert eventually(lambda: not processes_in(temporary))
    assert way == "spawned" or list(temporary.iterdir()) == []


@pytest.mark.parametrize("role", ["worker", "judge", "template", "host"])
def test_our_own_failure_is_never_a_zero(running, role):
    process, temporary = running
    top = psutil.Process(process.pid)
    (victim,) = (each for each in top.children(recursive=True) if role_of(each, top) == role)
    victim.kill()
    report = json.loads(process.communicate()[0])
    assert (process.returncode, report["status"], report["score"]) == (3, "grader_error", None)
    assert eventually(lambda: not processes_in(temporary))
    assert list(temporary.iterdir()) == []


def test_a_child_does_not_outlive_its_time_out(judge, way, tmp_path):
    source = f"""
        import subprocess, sys
        def f():
            subprocess.run([sys.executable, "-c", "import time; time.sleep(60)", {str(tmp_path)!r}])
    """
    suite = "from solution import f\ndef test_f(): f()\n"
    result = judge(suite, source, yaml="limits: {wait_seconds: 0.5}", reference="f = bool")
    assert result.outcomes == {"f": "timeout" if way == "spawned" else "error"}
    assert eventually(lambda: not processes_in(tmp_path))


def test_a_missing_library_is_reported_and_grading_goes_on(tmp_path):
    write(tmp_path / "pyseccomp.py", "raise RuntimeError('Unable to find libseccomp')")
    words = (3, "solutions/exercise-03/solution.py")
    env = {"PYTHONPATH": str(tmp_path)}
    report = run(*words, "--format", "json", env=env).json
    assert (report["score"], report["confinement"]) == (10, "limits-only")
    assert "install the package libseccomp2" in run(*words, env=env).words


def test_no_readable_root_contains_a_private_folder(tmp_path):
    from grader.sandbox.confinement.landlock import readable_roots

    for name in ("os.py", "json/a.py", "site-packages/a.py", "x/solutions/a.py", "x/open.py"):
        write(tmp_path / name, "")
    roots = readable_roots([str(tmp_path)], [str(tmp_path / "x/solutions")])
    own = {os.path.relpath(root, tmp_path) for root in roots if root.startswith(str(tmp_path))}
    assert own == {"os.py", "json", "x/open.py"}


def test_the_meter_for_macos_reads_time_and_memory():
    code = """
        import time
        kept = b"x" * 50_000_000
        while time.process_time() < 0.3: pass
        print(flush=True)
        input()
    """
    command = [sys.executable, "-c", "if 1:" + code]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        meter = PortableMeter(child.pid)
        (cpu, *_), (threads, resident) = meter.times(), meter.size()
        child.kill()
    assert (cpu >= 0.25, threads, resident > 50_000_000) == (True, 1, True)
    assert (meter.times()[0], meter.size()) == (cpu, (0, 0))


def test_the_filter_is_built_without_memfd_create_and_fits_in_a_pipe(monkeypatch):
    from grader.sandbox.confinement.seccomp import CallRules

    monkeypatch.delattr(os, "memfd_create", raising=False)
    assert 0 < len(CallRules.for_jvm()._code) <= 4096  # The smallest that a pipe can be.
