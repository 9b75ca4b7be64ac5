"""Runs in the sandbox, and answers the page of tokens and attention.

Each answer has the shape of a class in shapes.py.
"""
from functools import cache
from importlib import import_module
from numbers import Integral
from pathlib import Path
from typing import Any

from grader.explorer.adapters import SAVED_NETWORK, ShortTextError  # Already loaded.
from grader.explorer.returned import expect, expect_each, refuse

MERGES = 768
LEARNED_CHARACTERS, PLAINLY_LEARNED_CHARACTERS = 600_000, 20_000
# The transformer that is trained while the student waits.
CONTEXT, WIDTH, HEADS, BLOCKS, STEPS, BATCH = 32, 48, 4, 2, 300, 16
MOST_LOOKING = 48  # Tokens, in the grids of attention.
_text = ""


def read(texts: list[str]) -> None:
    global _text
    _text = " ".join(" ".join(text.split())[:LEARNED_CHARACTERS // len(texts)] for text in texts)


def tokens(typed: str, n_merges: int) -> dict[str, Any]:
    """Split a text with only the first so many merges."""
    merges = _merges()[:n_merges]
    ids = _encode(typed, merges)
    decoded = expect(import_module("byte_pairs").decode(ids, merges), str, "decode", "a string")
    return {"tokens": _spelled(ids, merges), "merges": len(_merges()),
            "comes_back": decoded == typed}


def attention(typed: str) -> dict[str, Any]:
    """Return the shares of each head of each block, over as much of the text as fits."""
    model, numpy = _transformer(), import_module("numpy")
    whole = _encode(typed, _merges())
    ids = whole[:min(model.context_size, MOST_LOOKING)]
    if not ids:
        return {"tokens": [], "blocks": [], "is_cut": False}
    model.forward(numpy.array([ids]))
    blocks = []
    for attention in (block.attention for block in model.blocks):
        if numpy.shape(attention.shares) != (1, attention.n_heads, len(ids), len(ids)):
            raise TypeError("Attention.forward should keep the data of its shares as self.shares, "
                            "with the shape (batch, n_heads, length, length).")
        blocks.append(attention.shares[0].astype(float).round(3).tolist())
    return {"tokens": _spelled(ids, _merges()), "blocks": blocks, "is_cut": ids != whole}


def _encode(text: str, merges: list[Any]) -> list[int]:
    ids = import_module("byte_pairs").encode(text, merges)
    wanted = f"a list of ids from 0 to {255 + len(merges)}"
    if not all(0 <= each < 256 + len(merges)
               for each in expect_each(ids, Integral, "encode", wanted)):
        refuse("encode", ids, wanted)
    return list(map(int, ids))


def _spelled(ids: list[int], merges: list[Any]) -> list[dict[str, Any]]:
    spellings = import_module("byte_pairs").token_bytes(merges)
    wanted = "a list with the bytes of each id"
    if len(expect_each(spellings, bytes, "token_bytes", wanted)) != 256 + len(merges):
        refuse("token_bytes", spellings, wanted)
    return [{"id": each, "text": spellings[each].decode(errors="backslashreplace")} for each in ids]


@cache
def _saved() -> Any:
    if not Path(SAVED_NETWORK).exists():
        return None
    return import_module("transformer_training").load(Path(SAVED_NETWORK))


@cache
def _merges() -> list[Any]:
    if _saved():
        return list(_saved()[1])
    code = import_module("byte_pairs")
    try:
        name, merges = "learn_merges_fast", code.learn_merges_fast(_text, MERGES)
    except NotImplementedError:  # It is the last step of its file.
        name, merges = "learn_merges", code.learn_merges(_text[:PLAINLY_LEARNED_CHARACTERS], MERGES)
    return list(expect_each(merges, tuple, name, "a list of pairs"))


@cache
def _transformer() -> Any:
    if _saved():
        return _saved()[0]
    ids = _encode(_text, _merges())
    if len(ids) <= CONTEXT:
        raise ShortTextError(f"A transformer needs more than {CONTEXT} tokens to learn from. These "
                             f"texts gave {len(ids)}. Use a longer text.")
    model = import_module("transformer").Transformer(256 + len(_merges()), CONTEXT, WIDTH, HEADS,
                                                     BLOCKS)
    for _ in import_module("transformer_training").train(model, ids, STEPS, BATCH):
        pass
    return model
