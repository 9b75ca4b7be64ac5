"""Finds the pairs who share the most code that the rest of the class does not have."""
import builtins
import importlib.util
import io
import keyword
import sys
import tokenize
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# copydetect's own __init__ spends half a second on importing matplotlib, for plots we never draw.
if _spec := importlib.util.find_spec("copydetect"):
    sys.modules.setdefault("copydetect", importlib.util.module_from_spec(_spec))
from copydetect.utils import hashed_kgrams, winnow  # noqa: E402

RUN = 12  # Tokens in a fingerprint.
WINDOW = 4  # Winnowing keeps one fingerprint of every few, and the same one in every copy.
MAX_HOLDERS = 10  # Code that more students have is how the task is done.
MIN_SHARED = 10
MIN_SHARE = 0.25
MAX_PAIRS = 25
SHARED_NAMES = {*keyword.kwlist, *dir(builtins)}
PRINT = np.dtype([("hash", "<i8"), ("file", "<u2"), ("first", "<u4"), ("last", "<u4")])


class Pair(NamedTuple):
    left: int
    right: int
    share: float  # Of the uncommon code of whichever has less.
    hashes: NDArray[np.int64]


def fingerprints(files: dict[str, str], starter: set[int]) -> bytes:
    """Fingerprint the Python among a student's files, leaving out the starter's text."""
    prints = []
    for number, (name, source) in enumerate(files.items()):
        hashes, lines = _hashes(source if name.endswith(".py") else "")
        for value, at in zip(*winnow(hashes, WINDOW)) if len(hashes) else ():
            if value not in starter:
                prints.append((value, number, lines[at], lines[at + RUN - 1]))
    return np.array(prints, PRINT).tobytes()


def all_hashes(files: dict[str, str]) -> set[int]:
    return {value for source in files.values() for value in _hashes(source)[0].tolist()}


def _hashes(source: str) -> tuple[NDArray[np.int64], list[int]]:
    tokens = list(_tokens(source))
    # Numbers, because Python hashes text differently in every process.
    numbers = tuple(zlib.crc32(text.encode()) for text, _ in tokens)
    return hashed_kgrams(numbers, RUN), [line for _, line in tokens]


def _tokens(source: str) -> Iterator[tuple[str, int]]:
    """Yield tokens and their lines, blind to layout, comments, docstrings and chosen names."""
    starts_statement = True
    with suppress(SyntaxError, ValueError, tokenize.TokenError):  # Keep what came before.
        for kind, text, (line, _), _, _ in tokenize.generate_tokens(io.StringIO(source).readline):
            if kind == tokenize.NEWLINE:
                starts_statement = True
            elif kind != tokenize.COMMENT and text.strip():
                if kind == tokenize.NAME and text not in SHARED_NAMES:
                    text = "name"
                if kind != tokenize.STRING or not starts_statement:
                    yield text.replace("'", '"'), line
                starts_statement = False


def hashes_in(prints: bytes) -> NDArray[np.int64]:
    return np.fromiter(set(np.frombuffer(prints, PRINT)["hash"].tolist()), np.int64)


def similar_pairs(works: Sequence[NDArray[np.int64]]) -> list[Pair]:
    """Rank pairs of works. Only rare fingerprints are paired, so the time grows with the class."""
    if len(works) < 2:
        return []
    most = min(MAX_HOLDERS, max(3, len(works) // 3))
    hashes = np.concatenate(works)
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    owners = np.repeat(np.arange(len(works)), [len(work) for work in works])[order]
    uncommon = np.searchsorted(hashes, hashes, "right") - np.searchsorted(hashes, hashes) <= most
    hashes, owners = hashes[uncommon], owners[uncommon]
    codes = [(owners[:-gap] * len(works) + owners[gap:])[hashes[:-gap] == hashes[gap:]]
             for gap in range(1, most)]
    pairs, shared = np.unique(np.concatenate(codes), return_counts=True)
    left, right = np.divmod(pairs, len(works))
    own = np.bincount(owners, minlength=len(works))
    share = shared / np.minimum(own[left], own[right])
    notable = np.flatnonzero((shared >= MIN_SHARED) & (share >= MIN_SHARE))
    ranked = notable[np.argsort(-(shared * share)[notable], kind="stable")]
    telling = islice(_new_links(zip(ranked, left[ranked], right[ranked])), MAX_PAIRS)
    return [Pair(int(left[at]), int(right[at]), float(share[at]),
                 np.intersect1d(hashes[owners == left[at]], hashes[owners == right[at]]))
            for at in telling]


def _new_links(links: Iterable[tuple[int, int, int]]) -> Iterator[int]:
    """Pass over pairs that better ones already connect, or one ring would fill the list."""
    rings: dict[int, set[int]] = {}
    for place, one, other in links:
        if other not in rings.get(one, ()):
            ring = rings.get(one, {one}) | rings.get(other, {other})
            rings |= dict.fromkeys(ring, ring)
            yield place


def shared_lines(prints: bytes, pair: Pair) -> dict[int, list[int]]:
    """Return the lines on which one of the pair has the shared code, by the file's number."""
    found = np.frombuffer(prints, PRINT)
    lines: dict[int, set[int]] = {}
    for _, file, first, last in found[np.isin(found["hash"], pair.hashes)].tolist():
        lines.setdefault(file, set()).update(range(first, last + 1))
    return {file: sorted(numbers) for file, numbers in lines.items()}
