"""Finds the JDK, compiles Plygrade's own Java classes with it, and builds the JVM's command."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from grader.cache import cache_folder
from grader.course.languages.base import Launch
from grader.errors import PermanentError

MIN_VERSION = 17
_TIMEOUT_SECONDS = 180
_SOURCES = Path(__file__).parents[3] / "host" / "java"
_HOW_TO_INSTALL = (
    f"Install a JDK {MIN_VERSION} or later, so that `javac` is on PATH. "
    "On Debian that is the package default-jdk-headless; for other systems see adoptium.net."
)
_MANIFEST = "Manifest-Version: 1.0\nMain-Class: grader.Start\nAdd-Opens: java.base/java.io\n"
# Use only the fast JIT compiler and one garbage collector thread, because many JVMs are started
# and each runs briefly.
_FLAGS = """
    -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xshare:auto -Xlog:disable
    -XX:+DisplayVMOutputToStderr -XX:+DisableAttachMechanism -XX:-CreateCoredumpOnCrash
    -XX:-OmitStackTraceInFastThrow -XX:ReservedCodeCacheSize=32m -XX:CompressedClassSpaceSize=64m
    -XX:MaxMetaspaceSize=128m -XX:MaxDirectMemorySize=64m -XX:ActiveProcessorCount=2
    -XX:+IgnoreUnrecognizedVMOptions -XX:-UseContainerSupport -Xms16m
    -Dfile.encoding=UTF-8 -Djava.awt.headless=true
    -Duser.language=en -Duser.country=US -Duser.timezone=UTC -Djava.io.tmpdir=.
"""


class NoJdk(PermanentError):
    """There is no working JDK that is new enough. The message says how to install one."""


def launch(is_compiler: bool, memory_mb: int) -> Launch:
    """Return how to start a JVM with a heap of `memory_mb`, as the Java compiler or as a host."""
    home = find_jdk(shutil.which("javac"))
    jar = _jar(home)
    command = [str(home / "bin" / "java"), *_FLAGS.split(), f"-Xmx{max(memory_mb, 32)}m"]
    archive = jar.with_suffix(".jsa")
    if archive.is_file():
        command.append(f"-XX:SharedArchiveFile={archive}")
    command += [
        f"-Dgrader.null={os.devnull}",
        "-jar",
        str(jar),
        "compiler" if is_compiler else "host",
    ]
    return Launch(command, [str(home), str(jar), str(archive)], is_compiler)


@cache
def find_jdk(javac: str | None) -> Path:
    """Return the home folder of the JDK that `javac` belongs to. Raise NoJdk if it is unusable."""
    if javac is None:
        raise NoJdk(f"This is Java, and there is no JDK here to grade it with. {_HOW_TO_INSTALL}")
    home = Path(os.path.realpath(javac)).parent.parent
    if not (home / "release").is_file():  # This javac is only a wrapper, as on macOS.
        _, output = _run([javac, "-J-XshowSettings:properties", "-version"])
        if found := re.search(r"java\.home = (.+)", output):
            home = Path(found[1].strip())
    if (version := _version_of(home)) < MIN_VERSION:
        what = f"is version {version}" if version else "is not part of a working JDK"
        raise NoJdk(f"This is Java, and {javac} {what}. {_HOW_TO_INSTALL}")
    return home


def version() -> int:
    """Return the major version of the JDK on PATH, such as 21."""
    return _version_of(find_jdk(shutil.which("javac")))


def _version_of(home: Path) -> int:
    """Return the major version of the JDK in a folder, or 0 if it cannot be read."""
    try:
        found = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', (home / "release").read_text("latin-1"))
    except OSError:
        return 0
    return int(found[1]) if found else 0


def _run(command: list[str]) -> tuple[int, str]:
    """Run a JDK command, and return its exit status and output.

    The output goes to a temporary file, because under Wine a pipe from a JVM never closes.
    """
    try:
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            streams: Any = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            status = subprocess.call(command, timeout=_TIMEOUT_SECONDS, **streams)
            output.seek(0)
            return status, output.read()
    except subprocess.TimeoutExpired:
        raise NoJdk(f"{command[0]} does not finish. {_HOW_TO_INSTALL}") from None
    except OSError as error:
        raise NoJdk(f"{command[0]} does not start ({error.strerror}). {_HOW_TO_INSTALL}") from None


@cache
def _jar(home: Path) -> Path:
    """Return the jar of Plygrade's own Java classes, and build it if it is not in the cache.

    There is one jar for each JDK and each version of those classes.
    """
    sources = sorted(_SOURCES.glob("*.java"))
    made_from = b"".join(path.read_bytes() for path in (home / "release", *sources))
    name = f"java-{hashlib.sha256(made_from).hexdigest()[:20]}.jar"
    try:
        jar = cache_folder() / name
        if not zipfile.is_zipfile(jar):
            _build(home, sources, jar)
    except OSError:
        raise PermanentError(
            "Cannot write Java classes to a cache. Set XDG_CACHE_HOME to a folder of yours."
        ) from None
    return jar


def _build(home: Path, sources: list[Path], jar: Path) -> None:
    with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
        options = ["-J-XX:TieredStopAtLevel=1", "-XDstringConcat=inline", "-proc:none", "-nowarn"]
        command = [str(home / "bin" / "javac"), *options, "-cp", folder, "-d", folder]
        status, output = _run([*command, *map(str, sources)])
        if status:
            raise NoJdk(
                f"The JDK at {home} does not work: {output.strip()[-300:]} {_HOW_TO_INSTALL}"
            )
        with zipfile.ZipFile(draft := Path(folder, jar.name), "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", _MANIFEST)
            for path in sorted(Path(folder).rglob("*.class")):
                archive.write(path, path.relative_to(folder))
        if zipfile.is_zipfile(jar):
            return  # Another process was faster. Its class archive matches only its own jar.
        draft.replace(jar)
        # A class data archive halves javac's start-up time. It is optional, so errors are ignored.
        draft = draft.with_suffix(".jsa")
        java = [str(home / "bin" / "java"), *_FLAGS.split(), "-Xmx512m"]
        _run([*java, f"-XX:ArchiveClassesAtExit={draft}", "-jar", str(jar), "rehearsal"])
        if draft.is_file():
            draft.replace(jar.with_suffix(".jsa"))
