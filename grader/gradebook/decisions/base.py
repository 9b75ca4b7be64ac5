"""What all decisions share."""
import getpass
import uuid
from contextlib import suppress
from datetime import datetime

from msgspec import Struct, field

EVERY_PART = "all"


def user_name() -> str:
    with suppress(KeyError, OSError):  # In a container, a user may have no name.
        return getpass.getuser()
    return "unknown"


def new_id() -> str:
    return uuid.uuid4().hex


class Decision(Struct, kw_only=True, omit_defaults=True, tag_field="decision"):
    """One line of the log."""

    id: str = field(default_factory=new_id)
    when: datetime
    who: str = field(default_factory=user_name)
    student: str = ""  # Their key. Empty if the gradebook did not have them yet.
    name: str = ""  # The student, as staff wrote it. Empty if it is for nobody in particular.
    part: str = EVERY_PART
    reason: str = ""
    source: str = ""  # The path of the adjustments file that it came from.
    rows: list[str] = []  # Digests of the rows of such a file that mean this decision.
    corrected: list[str] = []  # The ids of what its row said before it was edited.

    @property
    def order(self) -> tuple[datetime, str]:
        return self.when, self.id
