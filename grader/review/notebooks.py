"""What a page shows between a notebook's code: its prose, and the outputs that were saved with it.

Nothing of the student's becomes markup. An HTML output is shown by its plain text, and a picture
is an img, in which not even an SVG can run a script.
"""
import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.read.notebook import Cell, cells_in
from grader.record import plain

SVG = "image/svg+xml"
PICTURES = ("image/png", "image/jpeg", "image/gif", SVG)
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
MAX_OUTPUT, MAX_PROSE, MAX_IN_ALL = 3000, 50_000, 10_000_000  # Characters.


class Piece(NamedTuple):
    cell: int
    kind: str  # prose, output or picture.
    content: str  # Of a picture, its data address.


def pieces_of(notebook: bytes) -> list[Piece]:
    """Past a size, outputs are left out. Prose never is, as it may be an answer."""
    pieces, size = [], 0
    for number, cell in enumerate(cells_in(notebook), 1):
        if cell.cell_type != "code" and cell.text.strip():
            pieces.append(Piece(number, "prose", plain(cell.text.expandtabs(4), MAX_PROSE)))
        for kind, content in _outputs(cell):
            size += len(content)
            if size <= MAX_IN_ALL:
                pieces.append(Piece(number, kind, content))
            elif size - len(content) <= MAX_IN_ALL:
                pieces.append(Piece(number, "output", "[From here on, outputs are left out.]"))
    return pieces


def _outputs(cell: Cell) -> Iterator[tuple[str, str]]:
    outputs = cell.outputs if isinstance(cell.outputs, list) else []
    attached = [{"data": data} for data in _table(cell.attachments).values()]
    for output in map(_table, [*outputs, *attached]):
        data = _table(output.get("data"))
        error = ": ".join(filter(None, map(_text, (output.get("ename"), output.get("evalue")))))
        if picture := next(filter(None, (_picture(kind, data) for kind in PICTURES)), ""):
            yield "picture", picture
        elif text := _text(output.get("text") or data.get("text/plain")) or error:
            yield "output", plain(COLOURS.sub("", text).expandtabs().rstrip(), MAX_OUTPUT)


def _picture(kind: str, data: dict[str, Any]) -> str:
    content = _text(data.get(kind))
    if kind == SVG:
        content = base64.b64encode(content.encode(errors="replace")).decode()
    return f"data:{kind};base64,{''.join(content.split())}" if BASE64.fullmatch(content) else ""


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return "".join(line for line in (value if isinstance(value, list) else [value])
                   if isinstance(line, str))
