"""Text in any script: how it is read, how it is shown, and how names are compared."""
import codecs
import re
from collections.abc import Collection
from functools import lru_cache
from unicodedata import category, normalize

# A terminal's colour codes, control characters, and those that turn the direction of text.
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
NAMES_SHOWN = 10


def decoded(content: bytes) -> str:
    """Read text as an editor or a spreadsheet saved it: in UTF-8, UTF-16 or Windows-1252."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.removeprefix(codecs.BOM_UTF8).decode("windows-1252", "replace")


def one_line(text: str) -> str:
    """Return text without control characters. The joiners and spaces of any script stay."""
    text = CONTROLS.sub(lambda found: " " if found[0].isspace() else "", text)
    return text.encode(errors="backslashreplace").decode().strip()


def few_of(names: Collection[str]) -> str:
    """List some names, and count the rest. A name may hold a comma."""
    rest = len(names) - NAMES_SHOWN
    return "; ".join(sorted(names)[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def as_typed(text: str) -> str:
    """Return lines without control characters. Their indentation stays, as they may be code."""
    lines = [re.split(r"\S", line)[0].expandtabs(4) + clean if (clean := one_line(line)) else ""
             for line in text.splitlines()]
    typed = "\n".join(lines).strip("\n")
    return typed if "\n" in typed else typed.lstrip()


def is_letter(character: str) -> bool:
    """Count digits and combining marks too. The vowels of Hindi and Thai are such marks."""
    return category(character)[0] in "LMN"


@lru_cache(maxsize=50_000)
def label_of(text: str) -> str:
    return "".join(filter(is_letter, normalize("NFKC", text).casefold()))


@lru_cache(maxsize=50_000)
def id_key(text: str) -> str:
    """Spell an id in one way, whatever an LMS or a spreadsheet has done to it."""
    text = normalize("NFKC", text).strip().casefold().lstrip("#'")
    number = re.fullmatch(r"0*(\d+)(?:\.0+)?", text)
    return number[1] if number else text


def name_key(text: str) -> str:
    """Spell "Family, Given" and "given family" in one way."""
    family, _, given = normalize("NFKC", text).partition(",")
    return label_of(given + family)
