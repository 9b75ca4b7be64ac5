"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from typing import Any


def stand_in(pieces: list[str], for_merge: bool = False) -> str:
    """Make split right for the text of these pieces, which is returned, and perhaps merge too.

    A slip in either then costs only its own step.
    """
    code: Any = import_module("byte_pairs")
    own_split, own_merge, whole = code.split, code.merge, "".join(pieces)

    def split(text: str, *more: Any, **options: Any) -> Any:
        return list(pieces) if text == whole else own_split(text, *more, **options)

    def merge(*values: Any, **options: Any) -> Any:
        if options or len(values) != 3 or not isinstance(values[0], tuple):
            return own_merge(*values, **options)
        piece, pair = ("".join(map(chr, ids)) for ids in values[:2])
        return tuple(map(ord, piece.replace(pair, chr(values[2]))))

    code.split = split
    if for_merge:
        code.merge = merge
    return whole


def cost_of_rounds(learn: Callable[[str, int], Any], text: str, n_merges: int) -> tuple[Any, float]:
    """Return the merges, and the time of all rounds but the first, in passes over the words."""
    words = [tuple(word.encode()) for word in set(text.split())]
    start, passes = time.process_time(), 0
    while (elapsed := time.process_time() - start) < 0.03:  # Windows' clock ticks every 16 ms.
        Counter(pair for word in words for pair in zip(word, word[1:]))
        passes += 1
    one_round, _ = _timed(learn, text, 1)
    all_rounds, merges = _timed(learn, text, n_merges)
    return merges, (all_rounds - one_round) / (elapsed / passes)


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result
