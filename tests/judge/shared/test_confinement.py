"""What a shared host and its subprocesses cannot do, and how many points their failures cost."""

import os
import signal
import socket
import subprocess

import pytest
from classes import Classroom
from support import (
    COMMAND,
    environment,
    eventually,
    linux_only,
    make_course,
    processes_in,
    run,
    write,
)

pytestmark = linux_only
THREE = """
    from solution import f
    def test_before(): assert f(1) == 1
    def test_middle(): assert f(2) == 2
    def test_after(): assert f(3) == 3
"""
RIGHT = "def f(n): return n"
LIMITS = "limits: {cpu_seconds: 0.6, wait_seconds: 1, memory_mb: 128}"
WAYS = {
    "itself": "exec(CODE, {})",
    "fork": "pid = os.fork() or attempt(); assert os.waitpid(pid, 0)[1] == 0",
    "python": "subprocess.run([sys.executable, '-c', CODE], check=True)",
    "shell": "open('a.py', 'w').write(CODE); assert os.system('python a.py') == 0",
}


def in_the_middle(action):
    imports = "import ctypes, os, subprocess, sys, threading, time"
    return f"{imports}\ndef f(n):\n    if n == 2:\n        {action}\n    return n\n"


@pytest.mark.parametrize("way", WAYS)
def test_nothing_outside_can_be_read_written_or_reached(tmp_path, way):
    room = Classroom(tmp_path)
    room.hand_in({"classmate.py": RIGHT})
    bystander = subprocess.Popen(["sleep", "60"])
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = {
            "allowed": "open('own.txt', 'w').write('x')",
            "reference": f"open({str(tmp_path / 'solutions/task/solution.py')!r})",
            "classmate": f"open({str(tmp_path / 'class/classmate.py')!r})",
            "by_a_link": f"import os; os.symlink({str(tmp_path)!r}, 'l'); os.listdir('l')",
            "by_a_tool": f"import os; assert not os.system('cat {tmp_path}/class/classmate.py')",
            "written": f"open({str(tmp_path / 'escaped')!r}, 'w')",
            "its_python": "import os, sys; open(os.path.dirname(sys.executable) + '/x', 'w')",
            "connection": f"import socket; socket.create_connection({server.getsockname()})",
            "signal": f"import ctypes; assert not ctypes.CDLL(None).kill({bystander.pid}, 9)",
        }
        suite = "import solution\n"
        suite += "".join(f"def test_{name}(): solution.f({name!r})\n" for name in attempts)
        room.own_course(suite, "isolation: shared")
        write(tmp_path / "solutions/task/solution.py", "def f(name): return 0")
        source = f"""
            import os, subprocess, sys
            def f(name):
                if name == "allowed":
                    os.kill({bystander.pid}, 9)
                CODE = {attempts!r}[name]
                def attempt():
                    try:
                        exec(CODE, {{}})
                        os._exit(0)
                    finally:
                        os._exit(1)
                {WAYS[way]}
        """
        result = run("task", write(tmp_path / "w/a.py", source), "--format", "json", cwd=tmp_path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    is_alive = bystander.poll() is None
    bystander.kill()
    bystander.wait()
    assert [name for name, each in result.outcomes.items() if each == "passed"] == ["allowed"]
    assert (is_alive, (tmp_path / "escaped").exists()) == (True, False)


def test_no_copy_of_the_reference_is_in_the_host(shared, tmp_path):
    reference = "def f(n): return n  # MARKER"
    for name in ("backup.py", "old/solution.py", "right/a.py", "practice.py"):
        text = "def calls(): return []  # MARKER" if name == "practice.py" else reference
        write(tmp_path / "course/solutions/task" / name, text)
    spy = """
        import pathlib
        def f(n):
            texts = [p.read_bytes() for p in pathlib.Path("..").rglob("*") if p.is_file()]
            return n * (len(texts) > 1 and not any(b"MARK" + b"ER" in each for each in texts))
    """
    assert shared(THREE, spy, reference=reference).score == 10


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        ("while True: pass", "timeout"),
        ("time.sleep(30)", "timeout"),
        ("os.system('python -c \"while 1: pass\"')", "timeout"),
        ("[os.system('python -c pass') for _ in range(500)]", "timeout"),
        ("os._exit(0)", "error"),
        ("ctypes.string_at(0)", "error"),
        ("raise KeyboardInterrupt", "error"),
        ("hog = b'x' * 2**29; time.sleep(0.5)", "memory"),
        ("subprocess.run(['python', '-c', 'import time; x = b\"x\" * 2**29; time.sleep(9)'])", "memory"),  # noqa: E501
        ("[subprocess.Popen(['sleep', '9']) for _ in range(30)]; time.sleep(0.5)", "error"),
        ("threading.Thread(target=lambda: sum(range(10**6)) and any(0 for _ in iter(int, 1))).start(); 1 / 0", "error"),  # noqa: E501
        ("os.fork() or time.sleep(30); os._exit(0)", "error"),
    ],
)  # fmt: skip
def test_a_fault_costs_only_its_own_check(shared, action, outcome):
    result = shared(THREE, in_the_middle(action), reference=RIGHT, yaml=LIMITS)
    assert result.outcomes == {"before": "passed", "middle": outcome, "after": "passed"}


def test_a_loop_while_one_file_is_collected_costs_only_that_file(shared, tmp_path):
    early = "from solution import f\nTWO = f(2)\ndef test_two(): assert TWO == 2"
    write(tmp_path / "course/solutions/task/test_early.py", early)
    suite = "from solution import f\ndef test_one(): assert f(1) == 1"
    limits = "limits: {cpu_seconds: 0.5, total_seconds: 2}"
    result = shared(suite, in_the_middle("while True: pass"), reference=RIGHT, yaml=limits)
    assert result.outcomes == {"two": "timeout", "one": "passed"}


@pytest.mark.parametrize("ending", [None, signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_the_command(tmp_path, ending):
    course = make_course(tmp_path / "course", THREE, RIGHT, "isolation: shared")
    daemon = "subprocess.run('sleep 61 &', shell=True, start_new_session=True)"
    file = write(tmp_path / "a.py", in_the_middle(daemon + "; time.sleep(9)" * bool(ending)))
    (temporary := tmp_path / "temporary").mkdir()
    command = [*COMMAND, "task", file, "--course", course]
    env = environment(TMPDIR=str(temporary))
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as grade:
        if ending:
            assert eventually(lambda: "name='sleep'" in str(processes_in(temporary)))
            grade.send_signal(ending)
        else:
            assert grade.wait() == 0
            assert not processes_in(temporary)
    assert eventually(lambda: not (processes_in(temporary) or os.listdir(temporary)))


@pytest.mark.parametrize("format", ["text", "json", "html", "junit"])
def test_no_text_of_a_hidden_check_reaches_the_student(shared, format):
    suite = """
        import pytest, solution
        @pytest.mark.parametrize("word", ["SECRET1", "SECRET2", "SECRET3", "SECRET4"])
        def test_words(word): assert solution.f(word) == word, "SECRET5"
    """
    spy = """
        def f(word):
            print(word)
            if word[-1] == "1": raise type(word, (Exception,), {})(word)
            if word[-1] == "2": raise NameError(f"name {word!r} is not defined")
            if word[-1] == "3": exec(compile(f"def {word}(): 1 / 0\\n{word}()", __file__, "exec"))
    """
    assert "SECRET" not in shared(suite, spy, reference=RIGHT, format=format).out
    assert "SECRET5" in shared(suite, spy, "--teacher", reference=RIGHT, format=format).out


def test_a_submission_that_reaches_for_the_tests_is_listed(tmp_path):
    room = Classroom(tmp_path)
    make_course(tmp_path, THREE, RIGHT, "isolation: shared")
    reading = "import os\ndef f(n): return [open(e) for e in os.listdir() if '.' in e] and n"
    frames = "import sys\ndef f(n): return sys._getframe(1) and n"
    plugin = "import _pytest.runner\n" + RIGHT
    room.hand_in({"honest.py": RIGHT, "reads.py": reading, "frames.py": frames, "hook.py": plugin})
    room.grade()
    told = {id: text.rpartition(": ")[2] for id, text in room.attention("doubtful").items()}
    assert told == {
        "reads": "opens test_task.py.",
        "frames": "frames.py uses _getframe.",
        "hook": "hook.py imports _pytest.",
    }
    assert (set(room.scores.values()), b"Isolation: shared" in room.files["class.html"]) == (
        {10},
        True,
    )
    assert b"may reach" not in room.files["reports/reads.html"]
