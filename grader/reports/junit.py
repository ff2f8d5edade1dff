"""Lays out a report as JUnit XML for CI services, with one test case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.points import rounded
from grader.reports.findings import Findings, ScoredItem, findings_of
from grader.reports.wording import attempt_lines, safe
from grader.results import Result

_TAG_FOR_OUTCOME = {
    **dict.fromkeys(("failed", "wrong", "unanswered"), "failure"),
    **dict.fromkeys(("skipped", "unmarked"), "skipped"),
}
"""The XML element for each outcome of a test case that did not pass. Any other is an "error"."""
_COUNTED_TAGS = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


def render(result: Result) -> str:
    """Return the report as an XML document that contains only ASCII."""
    findings = findings_of(result)
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=safe(result.exercise))
    _add_properties(suite, _suite_properties(result))
    if findings.not_graded:
        # Without this error, all the checks would be skipped, and the build would show as green.
        message = safe(findings.not_graded.message)
        case = SubElement(suite, "testcase", classname=safe(result.exercise), name="submission")
        SubElement(case, "error", type=result.status, message=message).text = message

    feedback = safe(_feedback(findings))
    for item in findings.items:
        case = _add_case(suite, result.exercise, item)
        # GitLab shows only the text and the `system-out` of a case, and none of its attributes.
        if feedback and item.is_first_failure:
            SubElement(case, "system-out").text = feedback
    if feedback:
        SubElement(suite, "system-out").text = feedback
    if findings.warnings:
        SubElement(suite, "system-err").text = safe("\n".join(findings.warnings))

    counts = {name: str(len(list(suite.iter(tag)))) for name, tag in _COUNTED_TAGS.items()}
    root.attrib.update(counts)
    suite.attrib.update(counts)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _suite_properties(result: Result) -> dict[str, object]:
    properties: dict[str, object] = {
        "status": result.status,
        "score": "" if result.score is None else rounded(result.score, result.max_score),
        "max_score": rounded(result.max_score),
        "confinement": result.confinement,
    }
    if result.course:
        properties["course"] = safe(result.course)
    if result.other_files:
        properties["other_files"] = safe(", ".join(result.other_files))
    return properties


def _add_properties(parent: Element, values: dict[str, object]) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        SubElement(properties, "property", name=name, value=str(value))


def _add_case(suite: Element, exercise: str, item: ScoredItem) -> Element:
    """Add a `testcase` for a check or a lesson question to the XML element `suite`. Return it."""
    case = SubElement(suite, "testcase", classname=safe(exercise), name=safe(item.name))
    _add_properties(case, {"score": rounded(item.score), "max_score": rounded(item.max_score)})
    if not item.has_passed:
        tag = _TAG_FOR_OUTCOME.get(item.outcome, "error")
        failure = SubElement(case, tag, type=item.outcome, message=safe(item.message))
        if not item.is_question:
            parts = (safe(item.message), _details(item))
            failure.text = "\n".join(part for part in parts if part)
    return case


def _details(item: ScoredItem) -> str:
    """Return a failed check's call, traceback and assertion, as lines of text."""
    lines = []
    if attempt := item.attempt:
        lines = attempt_lines(attempt)
        lines += [f"{frame.file}, {frame.place}: {frame.source}" for frame in attempt.traceback]
    return safe("\n".join([*lines, item.assertion]).strip())


def _feedback(findings: Findings) -> str:
    """Return the counterexample, the diagnoses and the suspect line, as lines of text."""
    lines = []
    if found := findings.counterexample:
        lines.append(f"Smallest failing input: {found.call}")
        lines.append(f"expected {found.attempt.expected}, actual {found.attempt.actual}")
    if findings.no_input_note:
        lines.append(findings.no_input_note)
    lines += (f"This behaves like {each.mistake}. {each.hint}" for each in findings.diagnoses)
    if suspect := findings.suspect:
        lines.append(f"{suspect.heading}:")
        for is_suspect, number, text in suspect.lines:
            lines.append(f"{'>' if is_suspect else ' '} {number}  {text}")
        lines.append(f"{suspect.question} {suspect.certainty}")
        if suspect.diff:
            lines.append(suspect.diff)
    return "\n".join(lines)
