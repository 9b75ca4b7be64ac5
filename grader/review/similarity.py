"""Finds the pairs who have nearly the same file, in code that the rest of the class lacks."""
import builtins
import io
import keyword
import re
import tokenize
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

RUN = 12  # Tokens in a fingerprint.
MAX_HOLDERS = 10  # Code that more students have is how the task is done.
MIN_RARE = 50  # Fingerprints that two files must share, and few others have.
MIN_SHARE = 0.7  # Of the shorter file.
MANY_RARE = 250  # This many do not agree by chance, whatever else is in the files.
MAX_PAIRS = 25
FIXED_NAMES = {*keyword.kwlist, *dir(builtins)}
DICTATED = {"def", "class", "import", "from", "@"}  # The handout decides lines that start so.
DEFINED = re.compile(r"\bdef\s+(\w+)|\.(\w+)\s*(?::[^=\n]+)?=(?!=)|^\s*(\w+)\s*[:=]", re.MULTILINE)
PRINT = np.dtype([("hash", "<u8"), ("file", "<u2"), ("first", "<u4"), ("last", "<u4")])
FACTORS = np.array([pow(0x9E3779B97F4A7C15, place + 1, 2 ** 64) for place in range(RUN)], np.uint64)
Hashes = NDArray[np.uint64]


class Pair(NamedTuple):
    left: int
    right: int
    share: float  # Of the shorter of the two files that are most alike.
    hashes: Hashes


class Token(NamedTuple):
    text: str
    line: int
    is_chosen: bool  # A name that a copier could change.


def fingerprints(files: Iterable[str], starter: bytes = b"") -> bytes:
    """Fingerprint each run of tokens in these sources, leaving out the starter's."""
    prints = np.concatenate([np.empty(0, PRINT), *(
        _prints(list(_tokens(source)), number) for number, source in enumerate(files))])
    return prints[~np.isin(prints["hash"], np.frombuffer(starter, PRINT)["hash"])].tobytes()


def _prints(tokens: list[Token], file: int) -> NDArray[np.void]:
    """A chosen name counts as the distance to its last use in the run, which renaming keeps."""
    prints = np.zeros(max(0, len(tokens) - RUN + 1), PRINT)
    if len(prints):
        values, last_use = [], dict[str, int]()
        for place, token in enumerate(tokens):
            values.append(min(RUN, place - last_use.get(token.text, -RUN)) if token.is_chosen
                          else RUN + 1 + zlib.crc32(token.text.encode(errors="replace")))
            last_use[token.text] = place
        runs = sliding_window_view(np.array(values, np.uint64), RUN)
        runs = np.where((runs <= RUN) & (runs > np.arange(RUN)), np.uint64(0), runs)
        lines = [token.line for token in tokens]
        prints["hash"], prints["file"] = runs @ FACTORS, file
        prints["first"], prints["last"] = lines[:len(prints)], lines[RUN - 1:]
    return prints


def _tokens(source: str) -> Iterator[Token]:
    """Yield the tokens of statements, without layout, comments, docstrings and signatures."""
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
                    yield Token(text.replace("'", '"'), line, kind == tokenize.NAME and is_chosen)
                before = text


def similar_pairs(works: Sequence[bytes]) -> list[Pair]:
    """Rank pairs of works. Only rare fingerprints are paired, so the time grows with the class."""
    files, owners = [], []
    for owner, work in enumerate(works):
        prints = np.frombuffer(work, PRINT)
        for number in np.unique(prints["file"]):
            files.append(np.unique(prints["hash"][prints["file"] == number]))
            owners.append(owner)
    found: dict[tuple[int, int], Pair] = {}
    most = min(MAX_HOLDERS, max(3, len(works) // 3))
    rare = _rare(files, most)
    for one, other in _sharers(rare, most):
        share = (len(np.intersect1d(files[one], files[other], assume_unique=True))
                 / min(len(files[one]), len(files[other])))
        shared = np.intersect1d(rare[one], rare[other], assume_unique=True)
        left, right = owners[one], owners[other]
        if left != right and (share >= MIN_SHARE or len(shared) >= MANY_RARE):
            known = found.get((left, right), Pair(left, right, 0, shared))
            found[left, right] = Pair(left, right, max(share, known.share),
                                      np.union1d(shared, known.hashes))
    ranked = sorted(found.values(), key=lambda pair: -pair.share * len(pair.hashes))
    return list(islice(_new_links(ranked), MAX_PAIRS))


def _rare(files: list[Hashes], most: int) -> list[Hashes]:
    """Return each file without the fingerprints that more than `most` files have."""
    if not files:
        return []
    _, places, counts = np.unique(np.concatenate(files), return_inverse=True, return_counts=True)
    holders = np.split(counts[places], np.cumsum([len(file) for file in files])[:-1])
    return [file[count <= most] for file, count in zip(files, holders)]


def _sharers(files: list[Hashes], most: int) -> Iterable[tuple[int, int]]:
    """Return the pairs of files that share enough fingerprints, none of which is in over `most`."""
    if not files:
        return []
    hashes = np.concatenate(files)
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    holders = np.repeat(np.arange(len(files)), [len(file) for file in files])[order]
    codes = [(holders[:-gap] * len(files) + holders[gap:])[hashes[:-gap] == hashes[gap:]]
             for gap in range(1, most)]
    pairs, counts = np.unique(np.concatenate(codes), return_counts=True)
    left, right = np.divmod(pairs[counts >= MIN_RARE], len(files))
    return zip(left.tolist(), right.tolist())


def _new_links(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Pass over pairs that better ones already connect, or one ring would fill the list."""
    rings: dict[int, set[int]] = {}
    for pair in pairs:
        if pair.right not in rings.get(pair.left, ()):
            ring = rings.get(pair.left, {pair.left}) | rings.get(pair.right, {pair.right})
            rings |= dict.fromkeys(ring, ring)
            yield pair


def shared_lines(prints: bytes, pair: Pair) -> dict[int, list[int]]:
    """Return the lines on which one of the pair has the shared code, by the file's number."""
    found = np.frombuffer(prints, PRINT)
    lines: dict[int, set[int]] = {}
    for _, file, first, last in found[np.isin(found["hash"], pair.hashes)].tolist():
        lines.setdefault(file, set()).update(range(first, last + 1))
    return {file: sorted(numbers) for file, numbers in lines.items()}
