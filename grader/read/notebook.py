"""Reads the cells of a Jupyter notebook (format 4), however an editor has saved them."""
import json
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from grader.read.entries import UnreadableError

SUFFIX = ".ipynb"
MALFORMED = (ValueError, msgspec.ValidationError, RecursionError)


class Notebook(Struct, omit_defaults=True):
    name: str  # As the student knows it.
    cells: list[str]  # All of them, so that they number as in an editor. Prose is left empty.
    saved: bytes = b""  # The whole file, for staff to read.

    def code(self) -> bytes:
        return "\n\n".join(filter(None, self.cells)).encode(errors="replace")


class Cell(Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: Any = None
    outputs: Any = None
    attachments: Any = None

    @property
    def text(self) -> str:
        return "".join(self.source).replace("\r\n", "\n").replace("\r", "\n") \
            .encode(errors="replace").decode()

    @property
    def code(self) -> str:
        return self.text if self.cell_type == "code" else ""

    def setting(self, *keys: str) -> Any:
        """Return what the metadata holds under these keys, one inside the other, if anything."""
        value = self.metadata
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


class _Saved(Struct):
    cells: list[Cell]


def read_notebook(name: str, content: bytes) -> Notebook:
    try:
        return Notebook(name, [cell.code for cell in _cells(content)], content)
    except MALFORMED:
        raise UnreadableError(f"{name} cannot be read as a notebook. Open it in your notebook "
                              "editor, save it again, and hand that in.") from None


def cells_in(content: bytes) -> list[Cell]:
    """What cannot be read has no cells."""
    with suppress(*MALFORMED):
        return _cells(content)
    return []


def _cells(content: bytes) -> list[Cell]:
    return msgspec.convert(json.loads(content), _Saved).cells  # json allows an output's NaN.
