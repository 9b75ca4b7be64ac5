"""What `slm grade` gives a CI service, and the workflows that call it."""
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from harness import ROOT, Graded, append, copy_solution, edit, full_marks, points, slm

TEMPLATE = ROOT / "grader/pack/template"
# Whatever a student can put in a report: what is raised, printed, or used as a name.
UNRULY = r'''
TEXT = ("\n::warning::forged\r::add-mask::Score\n  ##[error]forged 100%0A \0\x1b[2J\ufffe"
        "\n```\n````\n<img src=x> [link](x) ]]> &amp;")


def test_raises():
    print(TEXT)
    __import__("os").write(2, b"::warning::forged\n")
    assert Tokenizer.get_tokens_from_line("a")
    raise ValueError(TEXT)


@__import__("pytest").mark.parametrize("name", ["a,line=1::##[error]<img src=x>"])
def test_named(name):
    assert Tokenizer.get_tokens_from_line("a") == name
'''


def commands_in(log):
    """Return the commands that GitHub's runner would obey, as (name, properties, message)."""
    commands, token = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        found = re.match(r"\s*::([^ :]+) ?(.*?)::(.*)", line) or re.search(
            r"##\[([^ \]]+) ?(.*?)\](.*)", line)
        if not found:
            continue
        name, properties, message = found.groups()
        if token:
            token = None if name.lower() == token.lower() else token
        elif name == "stop-commands":
            token = message
        else:
            pairs = (pair.split("=", 1) for pair in properties.split(",") if pair)
            commands.append((name, {key: unquote(text) for key, text in pairs}, unquote(message)))
    assert token is None, "commands are left switched off"
    return commands


class Job:
    """One step on GitHub Actions, in a repository at `workspace`."""

    def __init__(self, workspace, *args):
        summary = workspace / "summary"
        summary.write_text("An earlier command's.\n")
        self.run = slm(*args, cwd=workspace, env=os.environ | {
            "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_STEP_SUMMARY": str(summary)})
        self.commands = commands_in(self.run.stdout) + commands_in(self.run.stderr)
        self.summary = summary.read_text("utf-8")


def junit_of(work, *args):
    graded = Graded(work, "--junit", work.parent / "report.xml", *args)
    return graded, ElementTree.parse(work.parent / "report.xml").getroot()


def test_junit_has_every_check_and_each_failures_hint(work):
    edit(work / "tokenizer.py", "if not character.isspace():", "if character == '.':")
    graded, root = junit_of(work)
    checks = [check for part in graded.report["parts"] for criterion in part["criteria"]
              for check in criterion["checks"]]
    cases = root.findall("testsuite/testcase")
    assert len(cases) == len(checks) == int(root.get("tests"))
    assert 0 < int(root.get("failures")) == sum(not check["passed"] for check in checks)
    for case, check in zip(cases, checks):
        text = case.findtext("failure")
        assert text is None if check["passed"] else (
            check["message"] in text or text.startswith("The same cause as"))
        assert check["hint"] in (text or "")


def test_junit_keeps_students_text_as_text_and_no_two_cases_alike(work):
    append(work / "test_tokenizer.py", UNRULY)
    long_names = (f"def test_{'x' * 200}{number}{'x' * 200}():\n    Tokenizer().oops()\n"
                  for number in range(3))
    append(work / "test_tokenizer.py", "\n\n".join(long_names))
    _, root = junit_of(work, "--part", "a")
    names = [(case.get("classname"), case.get("name")) for case in root.iter("testcase")]
    assert len(set(names)) == len(names)
    assert any("<img src=x> [link](x) ]]> &amp;" in each.text for each in root.iter("failure"))


def test_reports_are_written_though_the_score_is_too_low(work, tmp_path):
    (work / "small_language_model.py").unlink()
    job = Job(tmp_path, "grade", "work", "--min-score", points("a") + 0.5,
              "--junit", "out/report.xml")
    assert job.run.returncode == 1 and f"Score: {points('a'):g}/{points():g}" in job.summary
    assert "not handed in" in ElementTree.parse(tmp_path / "out/report.xml").findtext(".//failure")
    assert Job(tmp_path, "grade", "work", "--min-score", points("a")).run.returncode == 0


def test_a_right_submission_has_a_summary_and_no_annotation(work, tmp_path):
    job = Job(tmp_path, "grade", "work")
    assert job.summary.startswith(f"An earlier command's.\n## Score: {full_marks()}")
    assert job.commands == []


def test_away_from_github_the_log_has_no_commands():
    assert not re.search("^::", slm("grade", ROOT / "starter").stdout, re.MULTILINE)


@pytest.mark.parametrize("path", [".", "my, work: 100%"])
def test_an_annotation_is_on_the_students_line_wherever_the_file_lies(tmp_path, path):
    work = copy_solution(tmp_path / "my, work: 100%")
    append(work / "word_node.py", "x=1")
    renamed = (work / "word_node.py").rename(work / "word_node (1).py")
    [(name, properties, message)] = Job(tmp_path, "grade", path, "--part", "a").commands
    assert (name, properties["file"]) == ("error", "my, work: 100%/word_node (1).py")
    assert renamed.read_text("utf-8").splitlines()[int(properties["line"]) - 1] == "x=1"
    assert "E225" in message and "\nHint: " in message


def test_a_file_in_an_archive_has_no_place_to_annotate(work, tmp_path):
    append(work / "word_node.py", "x=1")
    archive = shutil.make_archive(tmp_path / "handed-in", "zip", tmp_path, "work")
    [(_, properties, _)] = Job(tmp_path, "grade", archive, "--part", "a").commands
    assert list(properties) == ["title"]


def test_students_text_is_never_a_command_or_markup(work, tmp_path):
    append(work / "test_tokenizer.py", UNRULY)
    job = Job(tmp_path, "grade", "work", "--part", "a", "--json", "/dev/stdout")
    assert "::warning::forged" in job.run.stdout and "::warning::forged" in job.summary
    assert job.commands
    for name, properties, _ in job.commands:
        assert name == "error" and properties["title"].startswith("Part a: ")
        assert properties.keys() <= {"file", "line", "title"}
    assert any("100%0A" in message for _, _, message in job.commands)
    page = MarkdownIt().render(job.summary)
    assert "&lt;img" in page and "<img" not in page and "<a " not in page


def test_no_command_comes_through_an_error_or_a_students_name(tmp_path):
    missing = Job(tmp_path, "grade", "##[error]forged")
    assert missing.run.returncode == 2 and missing.commands == []
    copy_solution(tmp_path / "class/student-a")
    (tmp_path / "class/##[error]forged.pdf").touch()
    whole_class = Job(tmp_path, "class", "class", "--out", "out", "--part", "b")
    assert "##[error]forged" in whole_class.run.stdout and whole_class.commands == []


def test_many_failures_stay_within_githubs_limits(work, tmp_path):
    append(work / "test_tokenizer.py", '@__import__("pytest").mark.parametrize("n", range(120))\n'
           'def test_many(n):\n    assert Tokenizer.get_tokens_from_line("a")\n'
           '    raise ValueError("\\U0001F600" * 5000)')
    job = Job(tmp_path, "grade", "work", "--part", "a")
    assert len(job.commands) == 10 and "The log has " in job.summary
    assert len(job.summary.encode()) < 2**20


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_github_workflows_pass_actionlint():
    workflows = [*ROOT.glob(".github/workflows/*"), *TEMPLATE.glob("dot-github/workflows/*")]
    run = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (len(workflows), run.returncode, run.stdout) == (2, 0, "")


@pytest.mark.slow
def test_the_kits_workflows_run_in_the_kit(tmp_path):
    assert slm("kit", tmp_path / "kit.zip").returncode == 0
    shutil.unpack_archive(tmp_path / "kit.zip", tmp_path)
    github = yaml.safe_load((tmp_path / ".github/workflows/grade.yml").read_text())["jobs"]["grade"]
    gitlab = yaml.safe_load((tmp_path / ".gitlab-ci.yml").read_text())["grade"]
    for command in (github["steps"][-1]["run"], *gitlab["script"]):
        # This environment stands in for the one that bootstrap.py would build.
        command = command.replace("python bootstrap.py", '"$0" -m grader')
        run = subprocess.run(["sh", "-c", command, sys.executable], cwd=tmp_path, text=True,
                             capture_output=True, env=os.environ | {"MIN_SCORE": "1"})
        assert run.returncode == 1 and run.stdout.startswith(f"Score: 0/{points():g}"), run.stderr
    report = ElementTree.parse(tmp_path / gitlab["artifacts"]["reports"]["junit"])
    assert report.findall(".//failure") and report.findall(".//skipped")
