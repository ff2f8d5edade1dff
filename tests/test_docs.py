"""The tutorials work as they are written, and no link in the docs is broken."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from servers import Server
from support import ROOT, environment, linux_only, run, write

TUTORIALS = sorted((ROOT / "docs/tutorials").glob("*.md"))
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
CODE_BLOCK = re.compile(r"(?ms)^(```+)(\w*)\n(.*?)^\1")


def code_blocks(page):
    """Return the language and the text of each fenced block."""
    return [found[1:] for found in CODE_BLOCK.findall(page.read_text(encoding="utf-8"))]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the checkout, in which the tutorials' commands for installing have been run."""
    folder = tmp_path_factory.mktemp("tutorials") / "plygrade"
    for name in ("grader", "exercises", "solutions", "docs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    (commands,) = {code_blocks(page)[0][1] for page in TUTORIALS}
    quicker = environment(PIP_NO_COMPILE="0")  # pip reads this as "compile: no".
    subprocess.run(["bash", "-e", "-c", commands], cwd=folder, env=quicker, check=True)
    return folder


class Terminal:
    """Follows a tutorial, with the `grade` that was installed in the clone."""

    def __init__(self, clone):
        self.folder, self.command, self.output = clone, [clone / ".venv/bin/grade"], ""

    def type(self, line):
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            self.folder = Path(os.path.normpath(self.folder / words[0]))
        elif program == "mkdir":
            (self.folder / words[0]).mkdir()
        elif program == "grade" and words[0] in ("serve", "review"):
            with Server(*words, cwd=self.folder, command=self.command) as server:
                assert server.request("")[0] == 200
                assert server.interrupt()[0] == 0
        else:
            assert program == "grade"
            result = run(*words, cwd=self.folder, command=self.command, lines=True)
            score = re.search(r"^Score: (\S+) / (\S+)", result.out, re.MULTILINE)
            has_lost_points = score is not None and score[1] != score[2]
            assert result.status == int(has_lost_points), result.words
            self.output = result.words

    def save(self, text):
        """The first line of a block names its file: `# PATH`, or `# Add to PATH`."""
        heading, _, content = text.partition("\n")
        path = self.folder / heading.split()[-1]
        before = path.read_bytes() if heading.startswith("# Add to") else b""
        write(path, before + content.encode())

    def expect(self, text):
        """A line of three dots stands for output that the tutorial leaves out."""
        for part in text.split("\n...\n"):
            assert " ".join(part.split()) in self.output


@linux_only
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_works_as_written(clone, page):
    terminal, steps = Terminal(clone), code_blocks(page)[1:]
    assert {"sh", "text"} < {language for language, _ in steps}
    for language, text in steps:
        if language == "sh":
            for line in text.splitlines():
                terminal.type(line)
        elif language == "text":
            terminal.expect(text)
        else:
            terminal.save(text)


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_every_page_that_the_source_names_exists():
    sources = [path for path in (ROOT / "grader").rglob("*") if path.suffix in (".py", ".java")]
    texts = (path.read_text(encoding="utf-8") for path in sources)
    named = {name for text in texts for name in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named
    assert {name for name in named if not (ROOT / name).exists()} == set()


def test_every_source_file_that_the_architecture_names_exists():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", prose_of(ROOT / "docs/architecture.md"))
    paths = [*(ROOT / "grader").rglob("*"), *(ROOT / "tests").rglob("*"), ROOT / "grader"]
    paths.append(ROOT / "tests")
    existing = [path.as_posix() + ("/" if path.is_dir() else "") for path in paths]
    assert len(named) > 50
    assert [name for name in named if not any(p.endswith(f"/{name}") for p in existing)] == []
