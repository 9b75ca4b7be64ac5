"""Byte-pair tokens: start from bytes, and keep joining the commonest pair of neighbours."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

Pair = tuple[int, int]
Piece = tuple[int, ...]

N_BYTES = 256  # Ids below this are single bytes. Merge number k makes the id N_BYTES + k.
_PIECE = re.compile(r" ?\w+| ?[^\w\s]+|\s")


def split(text: str) -> list[str]:
    """Return the pieces of a text. No token will reach from one piece into the next."""
    return _PIECE.findall(text)


def count_pairs(pieces: dict[Piece, int]) -> dict[Pair, int]:
    """Return how often each pair of neighbours occurs, given how often each piece does."""
    counts: dict[Pair, int] = {}
    for piece, times in pieces.items():
        for pair in pairwise(piece):
            counts[pair] = counts.get(pair, 0) + times
    return counts


def merge(piece: Piece, pair: Pair, new_id: int) -> Piece:
    """Return the piece with the new id in place of each such pair, from left to right."""
    merged = []
    place = 0
    while place < len(piece):
        if piece[place:place + 2] == pair:
            merged.append(new_id)
            place += 2
        else:
            merged.append(piece[place])
            place += 1
    return tuple(merged)


def learn_merges(text: str, n_merges: int) -> list[Pair]:
    """Return the pairs to merge, in order. This plain version counts afresh in every round."""
    pieces = _count_pieces(text)
    merges = []
    for new_id in range(N_BYTES, N_BYTES + n_merges):
        counts = count_pairs(pieces)
        if not counts:
            break
        best = _commonest(counts)
        merges.append(best)
        pieces = {merge(piece, best, new_id): times for piece, times in pieces.items()}
    return merges


def token_bytes(merges: list[Pair]) -> list[bytes]:
    """Return the bytes that each id stands for."""
    tokens = [bytes([byte]) for byte in range(N_BYTES)]
    for left, right in merges:
        tokens.append(tokens[left] + tokens[right])
    return tokens


def encode(text: str, merges: list[Pair]) -> list[int]:
    """Return the ids of a text."""
    new_ids = {pair: N_BYTES + number for number, pair in enumerate(merges)}
    pieces = split(text)
    # A book uses the same words again and again, so each is worked out once.
    encoded = {piece: _apply_merges(tuple(piece.encode()), new_ids) for piece in set(pieces)}
    return [token for piece in pieces for token in encoded[piece]]


def decode(ids: list[int], merges: list[Pair]) -> str:
    """Return the text of these ids."""
    tokens = token_bytes(merges)
    # One character may be spread over several tokens, so the bytes are joined first.
    return b"".join(tokens[token] for token in ids).decode(errors="replace")


def learn_merges_fast(text: str, n_merges: int) -> list[Pair]:
    """Return what learn_merges does, but visit only the pieces that each merge changes."""
    counted = _count_pieces(text)
    pieces, times = list(counted), list(counted.values())
    counts: dict[Pair, int] = defaultdict(int)
    holders: dict[Pair, set[int]] = defaultdict(set)  # The places in `pieces` that hold a pair.

    def put_in(place: int) -> None:
        for pair in pairwise(pieces[place]):
            counts[pair] += times[place]
            holders[pair].add(place)

    def take_out(place: int) -> None:
        for pair in pairwise(pieces[place]):
            counts[pair] -= times[place]
            holders[pair].discard(place)
            if counts[pair] == 0:
                del counts[pair]

    for place in range(len(pieces)):
        put_in(place)
    merges: list[Pair] = []
    while counts and len(merges) < n_merges:
        best = _commonest(counts)
        for place in list(holders[best]):  # A copy, because take_out changes the set.
            take_out(place)
            pieces[place] = merge(pieces[place], best, N_BYTES + len(merges))
            put_in(place)
        merges.append(best)
    return merges


def _count_pieces(text: str) -> dict[Piece, int]:
    return {tuple(piece.encode()): times for piece, times in Counter(split(text)).items()}


def _commonest(counts: dict[Pair, int]) -> Pair:
    """Return the pair with the highest count, and in a tie the smallest pair."""
    highest = max(counts.values())
    return min(pair for pair, count in counts.items() if count == highest)


def _apply_merges(piece: Piece, new_ids: dict[Pair, int]) -> Piece:
    """Merge in the order of learning, which is that of the new ids."""
    while known := [pair for pair in pairwise(piece) if pair in new_ids]:
        earliest = min(known, key=lambda pair: new_ids[pair])
        piece = merge(piece, earliest, new_ids[earliest])
    return piece
