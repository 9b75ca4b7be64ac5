"""Finds the pairs who have nearly the same file, in code that the rest of the class lacks."""
import builtins
import io
import keyword
import re
import tokenize
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

RUN = 12  # Tokens in a fingerprint.
MAX_HOLDERS = 10  # Code that more students have is how the task is done.
MIN_RARE = 50  # Fingerprints that two files must share, and few others have.
MIN_SHARE = 0.7  # Of the shorter file.
MANY_RARE = 250  # This many do not agree by chance, whatever else is in the files.
MAX_PAIRS = 25
FIXED_NAMES = {*keyword.kwlist, *dir(builtins)}
DICTATED = {"def", "class", "import", "from", "@"}  # The handout decides lines that start so.
DEFINED = re.compile(r"\bdef\s+(\w+)|\.(\w+)\s*(?::[^=\n]+)?=(?!=)|^\s*(\w+)\s*[:=]", re.MULTILINE)


class Prints(NamedTuple):
    """One file's fingerprints. They are packed, as a large class has millions."""

    hashes: bytes  # Of each run of tokens.
    lines: bytes  # Of each token.

    def unique(self) -> set[int]:
        return set(array("q", self.hashes))

    def lines_of(self, wanted: set[int]) -> list[int]:
        lines = array("I", self.lines)
        return sorted({line for start, run in enumerate(array("q", self.hashes)) if run in wanted
                       for line in range(lines[start], lines[start + RUN - 1] + 1)})


class Pair(NamedTuple):
    left: int
    right: int
    share: float  # Of the shorter of the two files that are most alike.
    hashes: set[int]


def fingerprints(source: str) -> Prints:
    """A chosen name counts as the distance to its last use in the run, which renaming keeps."""
    values, lines, last_use = [], array("I"), dict[str, int]()
    for place, (text, line, is_chosen) in enumerate(_tokens(source)):
        values.append(min(RUN, place - last_use.get(text, -RUN)) if is_chosen
                      else RUN + 1 + zlib.crc32(text.encode(errors="replace")))
        lines.append(line)
        last_use[text] = place
    # Each column is one place in a run. A name that was last used before the run began is 0.
    columns = ([0 if place < value <= RUN else value for value in values[place:]]
               for place in range(RUN))
    return Prints(array("q", map(hash, zip(*columns))).tobytes(), lines.tobytes())


def _tokens(source: str) -> Iterator[tuple[str, int, bool]]:
    """Yield each token's text and line, and whether it is a name that a copier could change.

    Layout, comments, docstrings and the lines that the handout dictates are left out.
    """
    defined = {name for names in DEFINED.findall(source) for name in names}
    before, is_left_out = "", False
    with suppress(SyntaxError, ValueError, tokenize.TokenError):  # Keep what came before.
        for kind, text, (line, _), _, _ in tokenize.generate_tokens(io.StringIO(source).readline):
            if kind == tokenize.NEWLINE:
                before = ""
            elif kind != tokenize.COMMENT and text.strip():
                if not before:
                    is_left_out = kind == tokenize.STRING or text in DICTATED
                if not is_left_out:
                    is_chosen = text in defined if before == "." else text not in FIXED_NAMES
                    yield text.replace("'", '"'), line, kind == tokenize.NAME and is_chosen
                before = text


def similar_pairs(works: Sequence[Iterable[Prints]], starter: Iterable[Prints]) -> list[Pair]:
    """Rank pairs of works. Only rare fingerprints are paired, so the time grows with the class."""
    given = {run for file in starter for run in file.unique()}
    files = [(owner, file) for owner, work in enumerate(works) for file in work]
    counts = Counter[int]()
    for _, file in files:
        counts.update(file.unique() - given)
    most = min(MAX_HOLDERS, max(3, len(works) // 3))
    rare = {run for run, count in counts.items() if 1 < count <= most}
    found: dict[tuple[int, int], Pair] = {}
    for one, other in _sharers(file.unique() & rare for _, file in files):
        left, right = files[one][0], files[other][0]
        ours, theirs = files[one][1].unique() - given, files[other][1].unique() - given
        share, shared = len(ours & theirs) / min(len(ours), len(theirs)), ours & theirs & rare
        if left != right and (share >= MIN_SHARE or len(shared) >= MANY_RARE):
            known = found.get((left, right), Pair(left, right, 0, shared))
            found[left, right] = Pair(left, right, max(share, known.share), shared | known.hashes)
    ranked = sorted(found.values(), key=lambda pair: -pair.share * len(pair.hashes))
    return list(islice(_new_links(ranked), MAX_PAIRS))


def _sharers(files: Iterable[set[int]]) -> list[tuple[int, int]]:
    """Return the places of the files that share enough of these fingerprints."""
    holders = defaultdict(list)
    for place, runs in enumerate(files):
        for run in runs:
            holders[run].append(place)
    counts = Counter(pair for places in holders.values() for pair in combinations(places, 2))
    return sorted(pair for pair, count in counts.items() if count >= MIN_RARE)


def _new_links(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Pass over pairs that better ones already connect, or one ring would fill the list."""
    rings: dict[int, set[int]] = {}
    for pair in pairs:
        if pair.right not in rings.get(pair.left, ()):
            ring = rings.get(pair.left, {pair.left}) | rings.get(pair.right, {pair.right})
            rings |= dict.fromkeys(ring, ring)
            yield pair
