"""The report for CI services: JUnit XML, with a test case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.points import rounded
from grader.reports import advice, wording
from grader.reports.wording import safe
from grader.results import Check, Result

_TAGS = {"failed": "failure", "skipped": "skipped"}


def render(result: Result) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=safe(result.exercise))
    score = "" if result.score is None else rounded(result.score, result.max_score)
    _properties(
        suite,
        status=result.status,
        score=score,
        max_score=rounded(result.max_score),
        confinement=result.confinement,
        **({"course": safe(result.course)} if result.course else {}),
        **({"other_files": safe(", ".join(result.other_files))} if result.other_files else {}),
    )
    if result.status != "graded":
        # Skipped checks alone would show as a green build.
        case = SubElement(suite, "testcase", classname=safe(result.exercise), name="submission")
        error = SubElement(case, "error", type=result.status, message=safe(result.message))
        error.text = safe(result.message)
    feedback = _feedback(result)
    for check in result.checks:
        case = SubElement(suite, "testcase", classname=safe(result.exercise), name=safe(check.name))
        _properties(case, score=rounded(check.score), max_score=rounded(check.max_score))
        if check.outcome != "passed":
            tag = _TAGS.get(check.outcome, "error")
            # GitLab shows only a case's own text and `system-out`, and no attribute.
            failure = SubElement(case, tag, type=check.outcome, message=safe(check.message))
            failure.text = safe("\n".join(filter(None, (check.message, _body(check)))))
            if feedback and check in result.failures[:1]:
                SubElement(case, "system-out").text = safe(feedback)
    for reply in (reply for reply in result.questions if reply.max_score):
        case = SubElement(suite, "testcase", classname=safe(result.exercise), name=safe(reply.id))
        _properties(case, score=rounded(reply.score), max_score=rounded(reply.max_score))
        if reply.outcome == "unmarked":
            SubElement(case, "skipped", type=reply.outcome, message="This waits for your teacher.")
        elif reply.outcome != "right":
            SubElement(case, "failure", type=reply.outcome, message=f"This is {reply.outcome}.")
    if feedback:
        SubElement(suite, "system-out").text = safe(feedback)
    if result.warnings:
        SubElement(suite, "system-err").text = safe("\n".join(result.warnings))
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, suite):
        element.attrib.update(
            {key: str(len(list(suite.iter(tag)))) for key, tag in counted.items()}
        )
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _feedback(result: Result) -> str:
    lines = []
    if found := result.counterexample:
        lines.append(f"Smallest failing input: {found.call}")
        lines.append(f"expected {found.attempt.expected}, actual {found.attempt.actual}")
    lines += filter(None, [advice.missing_input(result)])
    lines += (f"This behaves like {each.mistake}. {each.hint}" for each in result.diagnoses)
    if suspect := result.suspect:
        lines.append(f"{wording.suspect_heading(suspect)}:")
        rows = wording.suspect_lines(suspect)
        lines += (f"{'>' if is_it else ' '} {number}  {text}" for is_it, number, text in rows)
        lines += filter(None, [wording.suspect_message(result), suspect.diff])
    return "\n".join(lines)


def _properties(parent: Element, **values: object) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        SubElement(properties, "property", name=name, value=str(value))


def _body(check: Check) -> str:
    lines = []
    if attempt := check.attempt:
        lines = [
            f"call: {attempt.pasted}",
            f"expected: {attempt.expected}",
            f"actual: {attempt.actual}",
        ]
        lines += [f"{frame.file}, {frame.place}: {frame.source}" for frame in attempt.traceback]
    return safe("\n".join([*lines, check.assertion]).strip())
