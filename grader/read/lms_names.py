"""Reads the names that each LMS gives to the files and folders in its download."""
import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from unicodedata import normalize

# Canvas keeps combining marks in a name, which \w lacks, so allow all but ASCII's punctuation.
# The number in a group called team_101 is no id, provided that two more numbers follow it.
CANVAS_OWNER = (r"(?P<name>(?:team|group)_\d+|[^\x00-/:-@\[-^`{-\x7f]*?)"
                r"(?P<late>_LATE|_late)?")
CANVAS = (
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})_\d+_(?P<file>.+)",
    # Long numbers first, or the 1 in a group called team_1 would pass for its id.
    CANVAS_OWNER + r"_(?P<id>\d{3,})_\d{3,}_(?P<file>.+)",
    CANVAS_OWNER + r"_(?P<id>\d+)_\d+_(?P<file>.+\..+)",
    CANVAS_OWNER + r"_(?P<id>\d+)_(?P<file>(?:text|link)\.html)")
MOODLE = r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+(?:_(?P<file>.*))?"
BRIGHTSPACE = (r"(?P<id>\d+)-(?P<other>\d+) - (?P<name>.+?) ?- "
               r"(?P<day>[^-]*\d{4}|\d{4}-\d\d-\d\d),? (?P<time>\d{3,4})"
               r"(?P<half>\s?[AaPp]\.?[Mm]\.?)?(?: - (?P<file>.+))?")
BRIGHTSPACE_DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
BLACKBOARD = (r"(?P<owner>.+_(?P<id>.+?))_attempt_(?P<time>\d{4}(?:-\d\d){5})"
              r"(?:_(?P<file>.+)|\.txt)")


class LmsName(NamedTuple):
    """What an item's name says about it."""

    owner: str  # The same for all of one student's items.
    name: str
    id: str
    file: str | None  # The name that the student gave it.
    attempt: str = ""
    time: datetime | None = None
    late: bool = False


def parse_canvas(name: str, is_folder: bool) -> LmsName | None:
    found = next(filter(None, (re.fullmatch(pattern, name, re.ASCII) for pattern in CANVAS)), None)
    if not found or is_folder:
        return None
    return LmsName(found["id"], found["name"], found["id"], found["file"],
                   late=bool(found["late"]))


def parse_moodle(name: str, is_folder: bool) -> LmsName | None:
    if not (found := re.fullmatch(MOODLE, name)):
        return None
    owner = found["id"] or normalize("NFC", found["name"])
    return LmsName(owner, found["name"], owner, found["file"])


def parse_brightspace(name: str, is_folder: bool) -> LmsName | None:
    if not (found := re.fullmatch(BRIGHTSPACE, name)):
        return None
    day = re.sub(r"[,.]|(?<=Sep)t\b", "", found["day"])
    half = re.sub(r"[\s.]", "", found["half"] or "")
    moment, time = f"{day} {found['time']:0>4}{half}", None  # Unpadded, 120 PM reads as 12:00.
    for form in BRIGHTSPACE_DAYS:
        with suppress(ValueError):
            time = time or datetime.strptime(moment, form + (" %I%M%p" if half else " %H%M"))
    return LmsName(f"{found['id']}-{found['other']}", found["name"], found["id"], found["file"],
                   moment, time)


def parse_blackboard(name: str, is_folder: bool) -> LmsName | None:
    if found := re.fullmatch(BLACKBOARD, name):
        with suppress(ValueError):
            time = datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*found["time"].split("-")))
            return LmsName(normalize("NFC", found["owner"]), found["id"], found["id"],
                           found["file"], found["time"], time)
    return None


# Each LMS that names files for their students. In a tie the first wins, so the loosest come last.
PARSERS = {"Blackboard": parse_blackboard, "Brightspace": parse_brightspace,
           "Moodle": parse_moodle, "Canvas": parse_canvas}


def parse_any(name: str, is_folder: bool) -> LmsName | None:
    return next(filter(None, (parse(name, is_folder) for parse in PARSERS.values())), None)


class Receipts:
    """Blackboard's receipts, which hold the true username and the files' own names."""

    def __init__(self) -> None:
        self._people: dict[str, tuple[str, str]] = {}
        self._files: dict[tuple[str, str], str] = {}

    def add(self, owner: str, content: bytes) -> None:
        text = content.decode("utf-8-sig", "replace").replace("\r", "")
        if person := re.match(r"Name: *(.*) \((.+)\)", text):
            self._people[owner] = person[1], person[2]
        for original, stored in re.findall(r"Original filename: (.+)\s+Filename: (.+)", text):
            # A student's comment is in the receipt too, and must not rename another's file.
            self._files[owner, normalize("NFC", stored)] = re.split(r"[/\\]", original)[-1]

    def corrected(self, parsed: LmsName, stored: str) -> LmsName:
        name, username = self._people.get(parsed.owner, (parsed.name, parsed.id))
        original = self._files.get((parsed.owner, normalize("NFC", stored)))
        file = parsed.file and (original or parsed.file)
        return parsed._replace(name=name, id=username, file=file)
