"""A beginner's slip, as the inspector finds it, and what a failure must show to be put down to it."""
from typing import Literal

from msgspec import Struct

# How a failure's message shows that the code gave None, whether the check ran apart or beside.
GAVE_NONE = r"^actual: +None$|assert None\b|Error: None !=|^\W*Obtained: None|'NoneType'"
MET_NONE = rf"{GAVE_NONE}|\bNone\b"


class Slip(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    text: str
    # ran: the check ran one of `lines`. raised: it ended on one. any: the symptom alone tells.
    path: Literal["ran", "raised", "any"]
    lines: list[int]
    symptom: str  # A pattern that the failure's message must hold.
    unless_ran: list[int]
