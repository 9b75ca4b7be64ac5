"""A beginner's slip, and what a failure must show to be put down to it."""
from typing import Literal

from msgspec import Struct

LABEL = "Likely cause: "  # It opens a message. The slip's own line of code comes next.
# The check ran one of the slip's lines, ended on one, or got None from one. With "any", the
# symptom alone tells, as the slip is in code that could not run.
Evidence = Literal["ran", "raised", "gave None", "gave the last None", "any"]


class Slip(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    text: str
    path: Evidence
    lines: frozenset[int]  # Where it does its harm.
    symptom: str  # A pattern that the failure's message must hold.


def without_slip(message: str) -> str:
    return message.split("\n", 2)[-1] if message.startswith(LABEL) else message
