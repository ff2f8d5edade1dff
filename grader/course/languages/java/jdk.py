"""Finds the JDK, builds Plygrade's own Java classes for it, and says how to start a JVM."""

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
from grader.errors import LastingError

OLDEST = 17
_PATIENCE = 180
_SOURCES = Path(__file__).parents[3] / "host" / "java"
_INSTALL = (
    f"Install a JDK {OLDEST} or later, so that `javac` is on PATH. "
    "On Debian that is the package default-jdk-headless; for other systems see adoptium.net."
)
_MANIFEST = "Manifest-Version: 1.0\nMain-Class: grader.Start\nAdd-Opens: java.base/java.io\n"
# One quick compiler and one collector thread: these JVMs are short-lived, and many.
_FLAGS = """
    -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xshare:auto -Xlog:disable
    -XX:+DisplayVMOutputToStderr -XX:+DisableAttachMechanism -XX:-CreateCoredumpOnCrash
    -XX:-OmitStackTraceInFastThrow -XX:ReservedCodeCacheSize=32m -XX:CompressedClassSpaceSize=64m
    -XX:MaxMetaspaceSize=128m -XX:MaxDirectMemorySize=64m -XX:ActiveProcessorCount=2
    -XX:+IgnoreUnrecognizedVMOptions -XX:-UseContainerSupport -Xms16m
    -Dfile.encoding=UTF-8 -Djava.awt.headless=true
    -Duser.language=en -Duser.country=US -Duser.timezone=UTC -Djava.io.tmpdir=.
"""


class NoJdk(LastingError):
    pass


def launch(is_compiler: bool, memory_mb: int) -> Launch:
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
    """Its folder. Raises NoJdk."""
    if javac is None:
        raise NoJdk(f"This is Java, and there is no JDK here to grade it with. {_INSTALL}")
    home = Path(os.path.realpath(javac)).parent.parent
    if not (home / "release").is_file():  # It only passes the command on, as on macOS.
        _, said = _run([javac, "-J-XshowSettings:properties", "-version"])
        home = Path(found[1].strip()) if (found := re.search(r"java\.home = (.+)", said)) else home
    if (version := _version_of(home)) < OLDEST:
        what = f"is version {version}" if version else "is not part of a working JDK"
        raise NoJdk(f"This is Java, and {javac} {what}. {_INSTALL}")
    return home


def version() -> int:
    return _version_of(find_jdk(shutil.which("javac")))


def _version_of(home: Path) -> int:
    try:
        found = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', (home / "release").read_text("latin-1"))
    except OSError:
        return 0
    return int(found[1]) if found else 0


def _run(command: list[str]) -> tuple[int, str]:
    """Its exit status and output. Not through a pipe: under Wine, that of a JVM never closes."""
    try:
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            streams: Any = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            status = subprocess.call(command, timeout=_PATIENCE, **streams)
            output.seek(0)
            return status, output.read()
    except subprocess.TimeoutExpired:
        raise NoJdk(f"{command[0]} does not finish. {_INSTALL}") from None
    except OSError as error:
        raise NoJdk(f"{command[0]} does not start ({error.strerror}). {_INSTALL}") from None


@cache
def _jar(home: Path) -> Path:
    """Compiled once for each JDK and release, and kept in the user's cache."""
    sources = sorted(_SOURCES.glob("*.java"))
    made_from = b"".join(path.read_bytes() for path in (home / "release", *sources))
    name = f"java-{hashlib.sha256(made_from).hexdigest()[:20]}.jar"
    try:
        jar = cache_folder() / name
        if not zipfile.is_zipfile(jar):
            _build(home, sources, jar)
    except OSError:
        raise LastingError(
            "Cannot write Java classes to a cache. Set XDG_CACHE_HOME to a folder of yours."
        ) from None
    return jar


def _build(home: Path, sources: list[Path], jar: Path) -> None:
    with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
        options = ["-J-XX:TieredStopAtLevel=1", "-XDstringConcat=inline", "-proc:none", "-nowarn"]
        command = [str(home / "bin" / "javac"), *options, "-cp", folder, "-d", folder]
        status, said = _run([*command, *map(str, sources)])
        if status:
            raise NoJdk(f"The JDK at {home} does not work: {said.strip()[-300:]} {_INSTALL}")
        with zipfile.ZipFile(draft := Path(folder, jar.name), "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", _MANIFEST)
            for path in sorted(Path(folder).rglob("*.class")):
                archive.write(path, path.relative_to(folder))
        if zipfile.is_zipfile(jar):
            return  # Another process was quicker, and its archive fits only its own file.
        draft.replace(jar)
        # Loading javac's classes from an archive halves its start. Without one it still works.
        draft = draft.with_suffix(".jsa")
        java = [str(home / "bin" / "java"), *_FLAGS.split(), "-Xmx512m"]
        _run([*java, f"-XX:ArchiveClassesAtExit={draft}", "-jar", str(jar), "rehearsal"])
        if draft.is_file():
            draft.replace(jar.with_suffix(".jsa"))
