"""The handout's rules in their plainest form, for the hidden checks to compare with."""
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

Pair = tuple[int, int]


def kind(character: str) -> str:
    return "space" if character.isspace() else (
        "word" if character.isalnum() or character == "_" else "mark")


def split(text: str) -> list[str]:
    pieces: list[str] = []
    for character in text:
        if pieces and kind(character) != "space" and (
                pieces[-1] == " " or kind(pieces[-1][-1]) == kind(character)):
            pieces[-1] += character
        else:
            pieces.append(character)
    return pieces


def merge(piece: Sequence[int], pair: Pair, new_id: int) -> tuple[int, ...]:
    return tuple(map(ord, _spelled(piece).replace(_spelled(pair), chr(new_id))))


def learn_merges(pieces: list[str], n_merges: int) -> list[Pair]:
    counted = Counter(_spelled(piece.encode()) for piece in pieces)
    merges: list[Pair] = []
    while len(merges) < n_merges:
        counts: Counter[str] = Counter()
        for piece, times in counted.items():
            for left, right in pairwise(piece):
                counts[left + right] += times
        if not counts:
            break
        best = max(sorted(counts), key=counts.__getitem__)
        counted = Counter({piece.replace(best, chr(256 + len(merges))): times
                           for piece, times in counted.items()})
        merges.append((ord(best[0]), ord(best[1])))
    return merges


def encode(pieces: list[str], merges: list[Pair]) -> list[int]:
    apart = chr(256 + len(merges))  # No id, so no merge reaches across it.
    text = apart.join(_spelled(piece.encode()) for piece in pieces)
    for new_id, pair in enumerate(merges, 256):
        text = text.replace(_spelled(pair), chr(new_id))
    return list(map(ord, text.replace(apart, "")))


def _spelled(ids: Sequence[int]) -> str:
    return "".join(map(chr, ids))


def kneser_ney(ids: list[int], size: int, n: int, discount: float, text: list[int]) -> list[float]:
    """Return the chance of each token of the text."""
    grams = Counter(zip(*(ids[start:] for start in range(n))))
    rows: dict[tuple[int, ...], dict[int, int]] = {}
    for _ in range(n):
        for gram, count in grams.items():
            rows.setdefault(gram[:-1], {})[gram[-1]] = count
        grams = Counter(gram[1:] for gram in grams)

    @cache
    def chance(context: tuple[int, ...], token: int) -> float:
        lower = chance(context[1:], token) if context else 1 / size
        if not (row := rows.get(context)):
            return lower
        return (max(row.get(token, 0) - discount, 0) + discount * len(row) * lower) / sum(
            row.values())

    return [chance(tuple(text[max(0, place - n + 1):place]), token)
            for place, token in enumerate(text)]
