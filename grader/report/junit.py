"""The record as JUnit XML, in the dialect that GitLab reads: a suite per part, a case per check."""
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.record import Check, Part, Report, plain
from grader.report.text import account, accounts_by_check, standing
from grader.score.causes import group_by_cause

MAX_TEXT = 5000


def as_junit(report: Report) -> bytes:
    suites = Element("testsuites", name=f"Score: {report.score:g}/{report.max_score:g}")
    suites.extend([_suite(part) for part in report.parts])
    for element in (suites, *suites):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(count, str(len(list(element.iter(tag)))))
    indent(suites)
    return bytes(tostring(suites, "utf-8", xml_declaration=True)) + b"\n"


def _suite(part: Part) -> Element:
    suite = Element("testsuite", name=f"Part {part.id}: {standing(part)}")
    seen: Counter[tuple[str, str]] = Counter()
    texts = accounts_by_check(group_by_cause(part))
    for criterion in part.criteria:
        group = f"Part {part.id}: {criterion.title}"
        for check in criterion.checks:
            name = plain(check.name)
            while seen[group, name]:  # GitLab keeps only the first case of a name.
                seen[group, name] += 1
                name = f"{name} ({seen[group, name]})"
            seen[group, name] = 1
            suite.append(_case(group, name, check, texts.get(id(check)) or account(check)))
    return suite


def _case(group: str, name: str, check: Check, text: str) -> Element:
    case = Element("testcase", classname=group, name=name)
    if check.file:
        case.set("file", plain(check.file))
    if not check.passed:
        text = plain(text, MAX_TEXT)  # XML has no way to write control characters.
        outcome = "skipped" if check.status == "pending" else "failure"
        SubElement(case, outcome, message=text.partition("\n")[0]).text = text
    return case
