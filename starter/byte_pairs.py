"""Part g, steps 1 to 4: byte-pair tokens. See the handout.

Replace each `raise NotImplementedError` line with your code.
"""

Pair = tuple[int, int]
Piece = tuple[int, ...]

N_BYTES = 256  # Ids below this are single bytes. Merge number k makes the id N_BYTES + k.


def split(text: str) -> list[str]:
    """Step 1. Return the pieces of a text. Joined, they are the text again. Import re."""
    raise NotImplementedError("split")


def count_pairs(pieces: dict[Piece, int]) -> dict[Pair, int]:
    """Step 2. Return how often each pair of neighbours occurs, given how often each piece does."""
    raise NotImplementedError("count_pairs")


def merge(piece: Piece, pair: Pair, new_id: int) -> Piece:
    """Step 2. Return the piece with the new id in place of each such pair, from left to right."""
    raise NotImplementedError("merge")


def learn_merges(text: str, n_merges: int) -> list[Pair]:
    """Step 2. Return the pairs to merge, in order. In a tie, the smallest pair wins."""
    raise NotImplementedError("learn_merges")


def token_bytes(merges: list[Pair]) -> list[bytes]:
    """Step 3. Return the bytes that each id stands for."""
    raise NotImplementedError("token_bytes")


def encode(text: str, merges: list[Pair]) -> list[int]:
    """Step 3. Return the ids of a text. Merges apply in the order in which they were learned."""
    raise NotImplementedError("encode")


def decode(ids: list[int], merges: list[Pair]) -> str:
    """Step 3. Return the text of these ids, with a replacement mark for bytes that spell none."""
    raise NotImplementedError("decode")


def learn_merges_fast(text: str, n_merges: int) -> list[Pair]:
    """Step 4. Return what learn_merges does, but visit only the pieces that each merge changes."""
    raise NotImplementedError("learn_merges_fast")
