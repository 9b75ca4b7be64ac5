"""The templates of the pages, and the filters that they use."""
import base64
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from grader.gradebook.decisions.comments import Comment
from grader.gradebook.decisions.ruling import is_awaited
from grader.lms.sheets import points_text
from grader.record import Part
from grader.report.text import cost_of
from grader.score.causes import Cause, group_by_cause
from grader.web import SCRIPTS

TEMPLATES = Path(__file__).with_name("templates")
CODE = re.compile(r"^ *```\w*\n(?P<block>.*?)\n *```$\n?|`(?P<inline>[^`\n]+)`",
                  re.DOTALL | re.MULTILINE)


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """To compile them takes as long as to write a small class's pages, so it is done once."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):  # The grader may be installed where we cannot write.
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


def render(name: str, /, **facts: Any) -> bytes:
    return template(name).render(facts).encode(errors="replace")


def template(name: str) -> jinja2.Template:
    return _templates().get_template(f"{name}.html")


def markdown_blocks(text: str) -> list[tuple[int, Markup]]:
    """Return each paragraph, list or table after the line on which its text starts."""
    parser = _markdown_parser()
    tokens = parser.parse(text)
    starts = [place for place, token in enumerate(tokens) if not token.level and token.map]
    return [(_first_line(tokens[start]),
             Markup(parser.renderer.render(tokens[start:end], parser.options, {})))
            for start, end in zip(starts, [*starts[1:], len(tokens)])]


def with_code(text: str) -> Markup:
    """Show what stands between backticks, or between lines of three, as code."""
    return Markup(CODE.sub(
        lambda found: f"<code>{found['inline']}</code>" if found["inline"] else
        f'<code class="block">{found["block"]}</code>', str(escape(text))))


def causes_of(part: Part) -> list[Cause]:
    """Return what there is to fix, which leaves out the marks that staff gave."""
    return [cause for cause in group_by_cause(part)
            if not cause.criterion.manual or cause.first.hint]


@cache
def import_map() -> dict[str, dict[str, str]]:
    """Return the scripts as addresses that hold them: a page on disk cannot import files."""
    return {"imports": {
        path.stem: f"data:text/javascript;base64,{base64.b64encode(path.read_bytes()).decode()}"
        for folder in (SCRIPTS, Path(__file__).with_name("scripts"))
        for path in sorted(folder.glob("*.js"))}}


def _first_line(token: Any) -> int:
    return int(token.map[0]) + (2 if token.type == "fence" and token.content else 1)


@cache
def _markdown_parser() -> Any:
    """Return what lays out a student's prose. Their HTML, links and pictures stay text."""
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])


@cache
def _templates() -> jinja2.Environment:
    compiled = _CompiledTemplates(str(TEMPLATES / "__pycache__"), f"%s.jinja-{jinja2.__version__}")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), bytecode_cache=compiled, autoescape=True,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False)
    templates.filters.update(points=points_text, blocks=markdown_blocks, code=with_code,
                             causes=causes_of, cost=cost_of)
    templates.tests.update(awaited=is_awaited, comment=lambda ruling: isinstance(ruling, Comment))
    return templates
