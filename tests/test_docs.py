"""The links of the README, the manual and the handouts, and the pages that the code names."""
import re
from pathlib import Path

from harness import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("assignment/*/*.md")]


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def leads_somewhere(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(target).lower())
    return anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_each_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_each_page_that_the_code_names_is_there():
    sources = [*ROOT.glob("grader/**/*.py"), *ROOT.glob("grader/**/*.in"),
               *ROOT.glob("assignment/**/*.toml")]
    named = {link for source in sources
             for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", source.read_text("utf-8"))}
    assert named
    assert [link for link in named if not leads_somewhere(ROOT / "README.md", link)] == []
