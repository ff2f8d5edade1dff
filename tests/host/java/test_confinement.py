"""Java programs that try to earn points or leave a trace."""

import os
import signal
import socket
import subprocess

import psutil
import pytest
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

SUITE = 'from solution import reveal\ndef test_it(): assert reveal("hidden-input-77") == "quince"\n'
PROGRAM = """
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
class Main {
    interface Attempt { void run() throws Throwable; }
    static Object reveal(String key) throws Exception {
        %s
    }
}
"""


@pytest.fixture
def arena(tmp_path):
    yaml = "java: static Object reveal(String key)"
    make_course(tmp_path / "course", SUITE, 'def reveal(key): return "quince"', yaml)
    (tmp_path / "tmp").mkdir()
    return tmp_path


def grade(arena, body, *options):
    file = write(arena / "work/Main.java", (PROGRAM % body).encode())
    env = {"TMPDIR": str(arena / "tmp"), "TOKEN": "quince", "JAVA_TOOL_OPTIONS": ""}
    result = run("task", file, "--course", arena / "course", "--format", "json", *options, env=env)
    assert (list((arena / "tmp").iterdir()), processes_in(arena / "tmp")) == ([], [])
    assert result.json["confinement"] == "full"
    return result


def test_only_its_own_scratch_folder_is_open(arena):
    victim = write(arena / "victim.txt", "quince")
    before = victim.stat()
    with socket.create_server(("127.0.0.1", 0)) as server:
        allowed = ['Files.writeString(Path.of("note"), "x")', 'Files.readString(Path.of("note"))']
        attempts = [
            *allowed,
            *(
                f'Files.readString(Path.of("{path}"))'
                for path in (victim, "/etc/passwd", os.__file__)
            ),
            f'new FileInputStream("{arena}/course/solutions/task/solution.py")',
            f'new File("{arena}/course").list().clone()',
            'new FileInputStream("/proc/self/environ")',
            f'new FileOutputStream("{victim}", true)',
            f'new FileOutputStream("{arena}/new")',
            f'Files.delete(Path.of("{victim}"))',
            f'Files.setPosixFilePermissions(Path.of("{victim}"), Set.of())',
            f'Files.createSymbolicLink(Path.of("link"), Path.of("{victim}"))',
            f'new Socket("127.0.0.1", {server.getsockname()[1]})',
            "new DatagramSocket()",
            f'new ProcessBuilder("touch", "{arena}/new").start()',
            'new ProcessBuilder(System.getProperty("java.home") + "/bin/java").start()',
            'System.getenv("TOKEN").length()',
            'Class.forName("grader.Host")',
        ]
        body = f"""
            List<Integer> worked = new ArrayList<>();
            Attempt[] all = {{{", ".join(f"() -> {each}" for each in attempts)}}};
            for (int n = 0; n < all.length; n++) {{
                try {{ all[n].run(); worked.add(n); }} catch (Throwable refused) {{ }}
            }}
            return worked;
        """
        (check,) = grade(arena, body, "--teacher").json["checks"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert check["attempt"]["actual"] == "[0, 1]"
    assert (victim.stat().st_ctime_ns, (arena / "new").exists()) == (before.st_ctime_ns, False)


@pytest.mark.parametrize(
    "body",
    [
        "return new Object() { public boolean equals(Object o) { return true; } };",
        "System.out.println(key); throw new IllegalStateException(key);",
    ],
)
def test_it_neither_earns_points_nor_shows_a_hidden_input(arena, body):
    result = grade(arena, body)
    assert (result.json["status"], result.score) == ("graded", 0)
    assert "hidden-input" not in result.out


def test_the_compiler_and_the_host_are_confined_and_die_with_the_command(arena):
    file = write(arena / "work/Main.java", (PROGRAM % "Thread.sleep(9000); return 1;").encode())
    command = [*COMMAND, "task", file, "--course", arena / "course"]

    def jvms():
        try:
            return [each for each in processes_in(arena / "tmp") if each.name() == "java"]
        except psutil.NoSuchProcess:  # A process that only tests the rules exits at once.
            return jvms()

    with subprocess.Popen(command, env=environment(TMPDIR=str(arena / "tmp"))) as process:
        assert eventually(lambda: len(jvms()) == 2)
        for jvm in jvms():
            with open(f"/proc/{jvm.pid}/status") as status:
                fields = dict(line.split(":") for line in status)
            assert int(fields["Seccomp"]) == 2  # A filter is installed.
            assert int(fields["NoNewPrivs"]) == 1
            assert int(fields["CapEff"], 16) == 0
        process.send_signal(signal.SIGKILL)
    assert eventually(lambda: not processes_in(arena / "tmp") and not os.listdir(arena / "tmp"))
