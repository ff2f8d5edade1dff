"""Confinement lets harmless library calls work, and says so when it refuses one."""

from textwrap import dedent, indent

import pytest
from support import linux_only, write

pytestmark = linux_only

SUITE = "from solution import f\ndef test_it(): assert f() == 4\n"
MOVES = """
    os.makedirs("a/b"), pathlib.Path("n").write_text("4")
    os.rename("n", "a/n"), pathlib.Path("a/n").replace("a/b/n"), shutil.move("a/b", "c")
    return int(open("c/n").read())
"""


def program(body):
    head = "import asyncio, multiprocessing.pool, os, pathlib, shutil, socket, sqlite3\ndef f():\n"
    return head + indent(dedent(body), "    ")


@pytest.mark.parametrize(
    "body",
    [
        "return asyncio.run(asyncio.sleep(0.01, 4))",
        "return asyncio.run(asyncio.to_thread(int, '4'))",
        "with multiprocessing.pool.ThreadPool(2) as pool: return sum(pool.map(abs, [1, -3]))",
        """
        with sqlite3.connect("own.db") as data: data.execute("CREATE TABLE t AS SELECT 4")
        return sqlite3.connect("own.db").execute("SELECT * FROM t").fetchone()[0]
        """,
        """
        os.mkdir("a"), pathlib.Path("a/n").write_text("4")
        shutil.copy("a/n", "m"), shutil.copy2("m", "a/k"), shutil.copytree("a", "b")
        return int(open("b/k").read())
        """,
        MOVES,
    ],
    ids=["asyncio", "to_thread", "ThreadPool", "sqlite3", "copying", "moving"],
)
def test_the_standard_library_works(judge, body):
    result = judge(SUITE, program(body), "--teacher", reference="def f(): return 4\n")
    assert (result.score, result.json["confinement"]) == (10, "full"), result.out


def test_files_can_be_moved_under_the_first_version_of_landlock(judge, tmp_path):
    """Version 1 is simulated by asking the kernel only for the features that it had."""
    oldest = """
        import pathlib, sys
        sys.path.remove(str(pathlib.Path(__file__).parent))
        del sys.modules["py_landlock"]
        import py_landlock
        py_landlock.get_abi_version = lambda: 1
    """
    write(tmp_path / "old/py_landlock.py", oldest)
    how = {"reference": "def f(): return 4\n", "env": {"PYTHONPATH": str(tmp_path / "old")}}
    assert judge(SUITE, program(MOVES), **how).score == 10
    by_the_kernel = MOVES.replace("os.rename", "__import__('posix').rename")
    assert judge(SUITE, program(by_the_kernel), **how).outcomes == {"it": "error"}


@pytest.mark.parametrize("body", ["socket.socket()", "os.fork()", "os.listdir('..')"])
def test_a_refusal_is_called_the_graders(judge, body):
    result = judge(SUITE, program(body), reference="def f(): return 4\n")
    assert "The grader refused that" in result.message("it")
