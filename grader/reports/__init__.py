"""A result as text, JSON, HTML or JUnit. Each format is a module with a `render` function."""

from importlib import import_module

from grader.results import Result

FORMATS = {"text": "text", "json": "as_json", "html": "page", "junit": "junit"}


def render(result: Result, format: str) -> str:
    report: str = import_module(f"{__name__}.{FORMATS[format]}").render(result)
    return report
