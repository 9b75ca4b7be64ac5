"""What `slm class` is asked to do."""
from pathlib import Path
from typing import NamedTuple


class ClassRequest(NamedTuple):
    path: Path | None  # Of the download. Without one, the folder's own attempts are used.
    out: Path
    part_ids: list[str]  # Empty where the download is to say.
    roster: Path | None
    column: str | None
    adjust: list[Path]
    jobs: int | None
    scheduler: str | None
    trust: bool
    same_course: bool = False  # The folder's own, although it has been renamed.
