"""What to do about flake8's findings, in a beginner's words."""
from typing import NamedTuple

BY_HAND = "Fix this by hand: `make format` leaves it alone."
HINTS = {  # By how the code begins. The first that fits is taken.
    ("F821",): "An undefined name is misspelt, is not imported, or lacks `self.` or its class's "
               "name before it.",
    ("F401",): "Use each import, or remove it. `make format` removes those that it safely can.",
    ("F841",): "Use each variable, or remove it. One that an object must keep needs `self.`.",
    ("F811",): "Two things have one name, so the later replaces the earlier. Rename one.",
    ("N805",): "A method's first parameter is `self`, unless `@staticmethod` stands above it.",
    ("N",): "Name functions and variables like `line_count`, and classes like `LineCounter`.",
    ("E722",): "Name the error that you expect, as in `except OSError:`.",
    ("E501",): "Run `make format`. Break by hand any line that it leaves too long.",
    ("E713", "E714", "F541", "W605"): "Run `make format`, which fixes this.",
    ("E1", "E2", "E3", "E401", "E701", "E702", "E703", "W1", "W2", "W3"):
        "Run `make format`, which fixes the layout.",
}


class StyleFault(NamedTuple):
    line: int
    column: int
    code: str
    text: str


def style_hint(code: str) -> str:
    return next((hint for starts, hint in HINTS.items() if code.startswith(starts)), BY_HAND)
