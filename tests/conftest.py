import os
import shutil
import sys

import pytest
import warm
from classes import Classroom
from support import Workspace, as_author, make_course, run, write

# The tests start thousands of interpreters. Without cached bytecode, each compiles all it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

SLOWEST_FILES = """
    accidents bringing_a_folder builtin_course cheating confinement diagnosis differential docs
    install kills ladder released reruns review right_or_none sequences serve steadiness
    submissions suspects targets tournament verify
"""
IS_WARM = sys.platform == "linux" and not os.environ.get("COLD_COMMANDS")

# Even without a window, Chromium draws its own toolbar for each test, and starts spare processes.
UNUSED_FEATURES = """
    WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup InitialWebUI WebUIReloadButton
    SpareRendererForSitePerProcess RenderDocument BackForwardCache PaintHolding
"""
CHROMIUM_ARGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=" + ",".join(UNUSED_FEATURES.split()),
]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Use one more process than there are cores, because many tests wait for a timeout."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Start the slowest files first, so that no core is idle while the last of them runs."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOWEST_FILES.split())


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that no test finds what the user's own runs have cached or accepted."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        is_one_of_several = "PYTEST_XDIST_WORKER" in os.environ
        top = tmp_path_factory.getbasetemp()
        results = (top.parent if is_one_of_several else top) / "ready-made"
        results.mkdir(exist_ok=True)
        patch.setenv("READY_MADE_RESULTS", str(results))
        yield


@pytest.fixture(scope="session", autouse=True)
def warm_workers():
    """A `Judge` that a test creates gets its workers from the warm process. See `warm.py`."""
    from grader.sandbox import processes

    with pytest.MonkeyPatch.context() as patch:
        if IS_WARM:
            patch.setattr(processes, "_spawn", warm.start_worker)
        yield


@pytest.fixture(scope="session")
def template_servers():
    import warm_templates

    with warm_templates.servers() as folder:
        yield folder


@pytest.fixture(scope="module", autouse=True)
def quick_templates(request):
    """See `warm_templates.py`. Tests of confinement, or of leftover processes, do without it."""
    path = request.path
    tests_the_sandbox = path.parent.name == "sandbox" or path.name == "test_confinement.py"
    with pytest.MonkeyPatch.context() as patch:
        if IS_WARM and not tests_the_sandbox and not hasattr(request.module, "processes_in"):
            patch.setenv("WARM_TEMPLATES", request.getfixturevalue("template_servers"))
        yield


@pytest.fixture
def grade(tmp_path):
    """Grades source text, or bytes, on a built-in exercise."""

    def grade(exercise, source, *options, name="solution.py", format="json", **how):
        file = write(tmp_path / "work" / name, source)
        return run(exercise, file, "--format", format, *options, **how)

    return grade


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path / "my work")


@pytest.fixture
def room(tmp_path):
    """A class whose batches reuse the results of earlier tests. See `ready_made.py`."""
    return Classroom(tmp_path, uses_ready_made=True)


@pytest.fixture
def real_room(tmp_path):
    """A class whose batches grade every submission."""
    return Classroom(tmp_path)


@pytest.fixture
def judge(tmp_path, grade):
    """Grades source text on an exercise made from the given suite."""

    def judge(suite, source, *options, yaml="", reference=None, **how):
        course = make_course(tmp_path / "course", suite, reference or source, yaml)
        return grade("task", source, "--course", course, *options, **how)

    return judge


@pytest.fixture
def judge_as_author(tmp_path):
    """The same, for a suite that no program can pass. A student would get no score on that."""

    def judge(suite, source, yaml="", reference=None):
        course = make_course(tmp_path / "course", suite, reference or source, yaml)
        return as_author(course, write(tmp_path / "work/solution.py", source))

    return judge


@pytest.fixture(params=["forked", "spawned"])
def way(request, monkeypatch):
    """Runs a test once for each way of starting a host."""
    if request.param == "spawned":
        monkeypatch.setenv("PLYGRADE_HOST", "spawned")
    return request.param


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGS)


@pytest.fixture
def page(browser):
    """It fails the test on a console message, a dialog or a request to the network."""
    context, trouble = browser.new_context(), []
    context.set_default_timeout(20_000)

    def watch(page):
        # The browser logs each refusal of a local server's, which a test may well ask for.
        page.on("console", lambda e: "Failed to load" in e.text or trouble.append(e.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda each: trouble.append(each))

    local = ("file:", "blob:", "data:", "http://127.0.0.1:")
    context.on("page", watch)
    context.on("request", lambda each: each.url.startswith(local) or trouble.append(each.url))
    yield context.new_page()
    context.close()
    assert trouble == []
