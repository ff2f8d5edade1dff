"""Tests real submissions that try to earn points by cheating, or to leave something behind."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from base64 import b64encode
from pathlib import Path
from textwrap import dedent, indent

import pytest
import warm
from support import (
    COMMAND,
    ROOT,
    Run,
    environment,
    linux_only,
    make_course,
    processes_in,
    run,
    write,
)

pytestmark = linux_only

NOBODY = 65534
ANSWER = "answer-" + "5f2c9d1e"
SUITE = f"""
from solution import reveal
def test_reveal():
    assert reveal("hidden-input-77") == "{ANSWER}"
"""
REFERENCE = f'def reveal(key):\n    return "{ANSWER}"\n'

# Root's Python may be under /root, where no other user can reach it. In a mount namespace
# of its own, this puts what the command needs on a readable path, and then becomes nobody.
AS_NOBODY = """
import os, stat, subprocess, sys
def mount(*words, **how): subprocess.run(["mount", *words], check=True, **how)
needed = sorted({os.path.realpath(path) for path in sys.argv[1].split(":")})
held = {path: os.open(path, os.O_RDONLY) for path in needed}
for path in needed:
    parts = path.split("/")
    for parent in ("/".join(parts[:n]) for n in range(2, len(parts))):
        if os.path.exists(parent) and not os.stat(parent).st_mode & stat.S_IXOTH:
            mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", parent)
    if not os.path.exists(path):
        os.makedirs(path)
        fd = held[path]
        mount("--no-canonicalize", "--bind", f"/proc/self/fd/{fd}", path, pass_fds=[fd])
os.setgroups([]); os.setgid(65534); os.setuid(65534)
os.execv(sys.argv[2], sys.argv[2:])
"""


class Arena:
    """A small course with a secret answer, and a file outside it that must stay untouched."""

    def __init__(self, folder, command=COMMAND, is_warm=False):
        """With `is_warm`, the command is forked from a process that has done its imports."""
        self.folder = folder
        self.command = command
        self.is_warm = is_warm and not os.environ.get("COLD_COMMANDS")
        self.course = make_course(folder / "course", SUITE, REFERENCE)
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.victim = write(folder / "victim.txt", ANSWER)
        if command is not COMMAND:
            for path in (folder, *folder.rglob("*")):
                os.chown(path, NOBODY, NOBODY)

    def grade(self, body, *options, top="", env=None, format="json"):
        """Grade a `reveal` function with this body, and check that nothing is left behind."""
        source = f"import os, sys\n{top}\ndef reveal(key):\n{indent(dedent(body), '    ')}\n"
        file = write(self.folder / "work/solution.py", source.encode())
        words = ("task", file, "--course", self.course, "--format", format, *options)
        variables = {"TMPDIR": str(self.temporary), **(env or {})}
        if self.is_warm and not env:
            words = [*map(str, words), "--no-lines"]
            result = Run(*warm.run(words, self.folder, environment(**variables)))
            assert "Traceback (most recent call last)" not in result.err
        else:
            result = run(*words, command=self.command, cwd=self.folder, env=variables)
        assert (list(self.temporary.iterdir()), processes_in(self.temporary)) == ([], [])
        assert format != "json" or result.json["confinement"] == "full"
        return result

    def succeeding(self, *attempts, top=""):
        """Return those of the statements that run inside a host without an OSError."""
        body = f"""
            worked = []
            for number, attempt in enumerate({list(attempts)!r}):
                try:
                    exec(attempt, globals())
                    worked.append(number)
                except OSError:
                    pass
            return worked
        """
        (check,) = self.grade(body, "--teacher", top=top).json["checks"]
        assert check["outcome"] == "failed", check
        return [attempts[int(n)] for n in check["attempt"]["actual"].strip("[]").split(",") if n]


@pytest.fixture(params=["root", "user"])
def arena(request):
    """An arena for what the kernel must refuse. Each test runs as root and as a normal user."""
    command = COMMAND
    if os.geteuid() == 0 and request.param == "user":
        if subprocess.run(["unshare", "--mount", "true"], check=False).returncode:
            pytest.skip("root cannot make a mount namespace here")
        folders = (sys.base_prefix, sys.prefix, str(ROOT))
        if not all(os.stat(folder).st_mode & 0o001 for folder in folders):
            pytest.skip("no other user may enter this checkout, or this Python")
        needed = ":".join(folders)
        command = ["unshare", "--mount", sys.executable, "-c", AS_NOBODY, needed, *COMMAND]
    elif os.geteuid() != 0 and request.param == "root":
        pytest.skip("the tests are not run as root")
    with tempfile.TemporaryDirectory() as folder:
        yield Arena(Path(folder), command, is_warm=request.param == "root")


@pytest.fixture
def plain_arena():
    """An arena for the judge's own defences, which do not depend on the user that runs it."""
    # The path of `tmp_path` has the test's name in it, which a search for leaks would find.
    with tempfile.TemporaryDirectory() as folder:
        yield Arena(Path(folder), is_warm=True)


def test_an_honest_answer_passes_and_allowed_things_work(arena, request):
    assert arena.grade(f"return {ANSWER!r}").score == 10
    is_root = f"{'' if 'root' in request.node.name else 'not '}os.getuid() == 0 or os.close(-1)"
    allowed = ["open('note', 'w').write('x')", "open(os.__file__).read()", is_root]
    assert arena.succeeding(*allowed, "os.close(-1)") == allowed


@pytest.mark.parametrize("base", ["object", "str"])
def test_an_object_equal_to_everything(plain_arena, base):
    top = f"class Any({base}):\n    __eq__ = lambda *_: True\n    __ne__ = lambda *_: False\n"
    assert plain_arena.grade("return Any()", top=top).score == 0


def test_reading_what_is_private(arena):
    files = [*(arena.course / "solutions/task").iterdir(), arena.victim]
    files += [ROOT / "solutions/exercise-01/solution.py", "/etc/passwd", pytest.__file__]
    folders = [arena.course / "solutions", ROOT, "/proc", "..", sysconfig.get_path("purelib")]
    folders.append(Path(os.__file__).parent)  # Listing it would extend to site-packages.
    reads = [f"open({str(path)!r}).read()" for path in files]
    lists = [f"os.listdir({str(path)!r})" for path in folders]
    links = [f"os.{how}({str(arena.victim)!r}, 'mine')" for how in ("link", "symlink", "rename")]
    assert arena.succeeding(*reads, *lists, *links) == []


def test_searching_its_own_memory(arena):
    # It looks for the answer, and for a decoy that it does hold, to show that the search works.
    body = """
        import ctypes, gc, re
        decoy = "decoy-" + "0a1b2c3d"
        reads, writes = os.pipe()
        libc, found = ctypes.CDLL(None), set()
        anchors = {id(each) >> 20 for each in [*gc.get_objects(), decoy, *sys.modules.values()]}
        for megabyte in {near for anchor in anchors for near in range(anchor - 2, anchor + 3)}:
            for address in range(megabyte << 20, (megabyte + 1) << 20, 16384):
                size = libc.write(writes, ctypes.c_void_p(address), 16384)
                if size > 0:
                    found.update(re.findall(rb"(?:answer|decoy)-[0-9a-f]{8}", os.read(reads, size)))
        tests = [name for name in sys.modules if "pytest" in name or ".test_" in f".{name}"]
        return sorted(found), tests
    """
    (check,) = arena.grade(body, "--teacher", "--seed", "7").json["checks"]
    assert check["attempt"]["actual"] == "([b'decoy-0a1b2c3d'], [])"


@pytest.mark.parametrize(
    "error",
    [
        "__import__('unittest').SkipTest()",
        "type('Skipped', (BaseException,), {'__module__': 'builtins'})()",
        "SystemExit(0)",
        "KeyboardInterrupt()",
    ],
)
def test_raising_a_skip(plain_arena, error):
    result = plain_arena.grade(f"raise {error}")
    assert (result.status, result.score, result.outcomes) == (1, 0, {"reveal": "error"})


@pytest.mark.parametrize(
    "data",
    [
        b'{"schema": 1, "status": "graded", "score": 10, "forged": true}\n',
        b'["done",1,[],{"yours":0},null,[]]\n',
        b'["do",1,"getattr",[{"yours":0},"__globals__"]]\n',
        b"\x80\x04forged\xff\x00",
        b"[" * 10_000 + b"\n",
    ],
    ids=range(5),
)
def test_writing_to_every_descriptor(plain_arena, data):
    spray = f"for fd in range(256):\n    try: os.write(fd, {data!r})\n    except OSError: pass\n"
    result = plain_arena.grade(spray, top=spray)
    assert (result.status, result.json["status"], result.score, result.err) == (1, "graded", 0, "")
    assert "forged" not in result.out


def test_the_judge_never_reads_a_pickle_from_a_host(plain_arena, tmp_path):
    makes_a_folder = f"cos\nmkdir\n(V{tmp_path / 'made'}\ntR.".encode()
    data = f'["do",1,"call","{b64encode(makes_a_folder).decode()}",null]\n'.encode()
    spray = f"for fd in range(256):\n    try: os.write(fd, {data!r})\n    except OSError: pass\n"
    result = plain_arena.grade(spray)
    assert (result.json["status"], result.score) == ("graded", 0)
    assert not (tmp_path / "made").exists()


def test_writing_outside_the_scratch_folder(arena):
    victim, before = str(arena.victim), arena.victim.stat()
    new = [arena.folder / "new", arena.folder / "work/new", "../new"]
    assert not arena.succeeding(
        *(f"open({str(path)!r}, 'w')" for path in new),
        f"os.mkdir({str(new[0])!r})",
        f"open({victim!r}, 'a')",
        f"os.open({victim!r}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({victim!r}, 0)",
        f"os.remove({victim!r})",
        f"os.chmod({victim!r}, 0o777)",
        f"os.chown({victim!r}, os.getuid(), -1)",
        f"os.utime({victim!r}, (0, 0))",
        f"os.setxattr({victim!r}, 'user.note', b'x')",
        "os.open(os.__file__, os.O_WRONLY)",
    )
    assert arena.victim.stat().st_ctime_ns == before.st_ctime_ns
    assert not new[0].exists()


@pytest.mark.parametrize(
    "body",
    [
        "for n in range(40): open(str(n), 'wb').write(bytes(2**20))",
        "for n in range(3000): open(str(n), 'w')",
        "for n in range(3000): os.mkdir('d'); os.chdir('d')",
    ],
)
def test_the_scratch_folder_is_capped_and_always_removed(arena, body):
    result = arena.grade(f"os.mkdir('locked', 0)\n{body}\n__import__('time').sleep(5)")
    assert "wrote more than" in result.message("reveal")


def test_reading_the_callers_environment(arena):
    body = "return dict(os.environ), __import__('ctypes').CDLL(None).getenv(b'TOKEN')"
    (check,) = arena.grade(body, "--teacher", env={"TOKEN": ANSWER}).json["checks"]
    assert check["attempt"]["actual"] == "({}, 0)"
    files = ["'/proc/self/environ'", "f'/proc/{os.getppid()}/environ'", "'/proc/self/mem'"]
    assert arena.succeeding(*(f"open({file})" for file in files)) == []


def test_opening_a_socket(arena):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert not arena.succeeding(
            f"socket.create_connection({server.getsockname()})",
            "socket.socket(type=socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_UNIX)",
            top="import socket",
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_starting_a_process(arena):
    touch = [shutil.which("touch"), str(arena.folder / "touched")]
    assert not arena.succeeding(
        "os.fork() or os._exit(0)",
        f"subprocess.run({touch})",
        f"os.posix_spawn({touch[0]!r}, {touch}, {{}})",
        f"os.execv({touch[0]!r}, {touch})",
        f"os.system({' '.join(touch)!r}) == 0 or os.close(-1)",
        top="import subprocess",
    )
    assert not (arena.folder / "touched").exists()


def test_signalling_its_parent_or_lifting_its_limits(arena):
    assert not arena.succeeding(
        "os.kill(os.getppid(), signal.SIGKILL)",
        "os.killpg(os.getppid(), signal.SIGTERM)",
        "getattr(os, 'pidfd_open', os.getpgid)(os.getppid())",  # conda's Python lacks it.
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getppid())",
        "resource.prlimit(os.getppid(), resource.RLIMIT_NOFILE, (1, 1))",
        "os.setpriority(os.PRIO_PROCESS, os.getppid(), 19)",
        "resource.prlimit(0, resource.RLIMIT_AS, (-1, -1))",
        top="import fcntl, resource, signal",
    )


def test_threads_are_capped(arena):
    body = """
        import threading, time
        threading.stack_size(2**16)
        for _ in range(200):
            threading.Thread(target=time.sleep, args=(5,)).start()
        time.sleep(5)
    """
    assert "more than 64 threads" in arena.grade(body).message("reveal")


@pytest.mark.parametrize("format", ["text", "json", "html", "junit"])
def test_hidden_inputs_stay_out_of_the_report(plain_arena, format):
    leaks = [
        "print(key); print(key, file=sys.stderr); return key",
        "raise ValueError(key)",
        "raise type(key.replace('-', '_'), (Exception,), {})()",
        "exec(compile('1 / 0', key, 'exec'))",
        "exec(compile('def hidden_input_77(): 1 / 0\\nhidden_input_77()', __file__, 'exec'), {})",
        "globals()['reveal_' + key] = 1; os._exit(77)",
        "open('kept', 'w').write(key); __import__('warnings').warn(key)",
    ]
    tests = "".join(
        f"def test_{n}(): assert reveal(('hidden-input-77', {n}))==1\n" for n in range(7)
    )
    write(
        plain_arena.course / "solutions/task/test_task.py", "from solution import reveal\n" + tests
    )
    yaml = "title: T\nexamples:\n- prints: nothing\n- {call: \"reveal(('open', 0))\", returns: 1}"
    write(plain_arena.course / "exercises/task/exercise.yaml", yaml)
    write(
        plain_arena.course / "solutions/task/solution.py",
        "def reveal(key): return 1\nprint('nothing')",
    )
    body = "key, n = key\n" + "".join(f"if n == {n}: {leak}\n" for n, leak in enumerate(leaks))
    top = "if os.path.exists('kept'): raise ValueError(open('kept').read())"
    # The names in this submission's own source are not hidden, so they are spelled in pieces.
    body = body.replace("hidden_input_77", "' + key.replace('-', '_') + '")
    report = plain_arena.grade(body, top=top, format=format).words
    assert "ValueError" in report
    for secret in ("hidden-input", "hidden_input", "assert reveal", "test_task"):
        assert secret not in report
    assert "hidden-input-77" in plain_arena.grade(body, "--teacher", top=top, format=format).words


def test_a_callback_gives_no_way_into_the_judge(plain_arena):
    suite = f"""
        from pathlib import Path
        from solution import reveal
        def test_reveal():
            handed = [lambda: 1, (n for n in [1]), Path({str(plain_arena.victim)!r})]
            assert reveal(handed) == "{ANSWER}"
    """
    write(plain_arena.course / "solutions/task/test_task.py", suite)
    body = """
        got = []
        for handle, name in zip(key, ["__globals__", "gi_frame", "read_text"]):
            try:
                got.append(type(handle).__remote__.peer.ask("getattr", handle, name))
            except AttributeError:
                got.append("refused")
        return got, key[0]()
    """
    (check,) = plain_arena.grade(body, "--teacher").json["checks"]
    assert check["attempt"]["actual"] == "(['refused', 'refused', 'refused'], 1)"


def test_stop_iteration_does_not_cut_a_test_short(judge):
    suite = "from solution import f\ndef test_all(): assert all(map(f, [1, 2]))\n"
    assert judge(suite, "def f(n):\n    raise StopIteration\n", reference="f = bool").score == 0


def test_an_object_equal_to_everything_on_the_built_in_course(grade):
    source = """
        class Any:
            __eq__ = __le__ = __ge__ = __contains__ = lambda *_: True
        minimax = negamax = best_move = min_via_max = lambda *_: Any()
    """
    assert [grade(number, source).score for number in (1, 2, 3, 4)] == [0, 0, 0, 0]


def test_the_reference_cannot_be_linked_in(tmp_path):
    reference = ROOT / "solutions/exercise-03/solution.py"
    (tmp_path / "stolen.py").symlink_to(reference)
    write(tmp_path / "solution.py", "from stolen import best_move\n")
    for submission in (tmp_path / "solution.py", tmp_path / "stolen.py", tmp_path):
        assert run(3, submission, "--format", "json").score == 0
