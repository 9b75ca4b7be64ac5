"""Hidden checks of transformer.py."""
from itertools import count
from typing import Any

import numpy as np

from grader.judge.checks import assert_drawn_in_proportion, check, observe
from transformer import Attention, Transformer, next_chances

from . import hidden_oracle as oracle
from .tools import assert_close, is_close

WEIGHTS = ("query", "key", "value", "output")
IN_BLOCK = [*(f"attention.{name}" for name in WEIGHTS), "up", "down"]
STEP = 1e-6


def random_parameters(model: Any) -> list[Any]:
    rng = np.random.default_rng(0)
    return [rng.uniform(-1, 1, tensor.data.shape) for tensor in model.parameters()]


def attention_and_oracle(batch: int, length: int, width: int, n_heads: int) -> tuple[Any, ...]:
    """Return the student's Attention and result, and the right result and shares."""
    rng = np.random.default_rng(length)
    weights = list(rng.normal(size=(4, width, width)) / width**0.5)
    x, attention = rng.normal(size=(batch, length, width)), observe.make(Attention, width, n_heads)
    observe.set_weights(attention, dict(zip(WEIGHTS, weights)))
    return attention, observe.forward(attention, x), *oracle.attention(x, weights, n_heads)


@check("Queries come from self.query, keys from self.key and values from self.value. Scale by the "
       "width of one head. Try a batch, several heads, one token, and many. Reuse nothing from a "
       "call with other sizes.",
       criterion="attention", needs="test_attention", weight=2)
def test_any_attention() -> None:
    """Attention is right for any batch and any number of heads."""
    observe.stand_in_for_autograd()
    for sizes in [(2, 3, 6, 3), (1, 3, 6, 6), (2, 2, 4, 2), (1, 1, 2, 2), (1, 70, 4, 4)]:
        _, result, expected, _ = attention_and_oracle(*sizes)
        assert_close(result, expected)


@check("In every forward, set self.shares to the array inside what attention_shares returns. The "
       "next text may have another length.", criterion="attention", needs="test_attention",
       weight=0.5)
def test_shares_are_kept() -> None:
    """Attention keeps its shares for the explorer."""
    observe.stand_in_for_autograd()
    attention = observe.make(Attention, 4, 2)
    for length in (3, 5, 2):
        observe.forward(attention, np.ones((2, length, 4)))
        assert np.shape(attention.shares) == (2, 2, length, length)
        assert_close(np.sum(attention.shares, axis=3), np.ones((2, 2, length)))


@check("Go through every block, in order. A block's network reads x after attention has been "
       "added. The loss is the mean over every place of every window.", criterion="model",
       needs="test_loss", weight=2)
def test_any_model() -> None:
    """The model is right for any batch, and any number of blocks."""
    observe.stand_in_for_attention()
    for size, n_blocks, batch, length in [(5, 3, 2, 4), (300, 1, 3, 70), (4, 2, 4, 1)]:
        model = Transformer(size, max(length, 4), 4, 1, n_blocks)
        values = random_parameters(model)
        for query in range(2, 6 * n_blocks, 6):
            values[query] = np.zeros((4, 4))
        observe.set_parameters(model, values)
        windows = np.random.default_rng(0).integers(size, size=(batch, length + 1))
        assert_close(observe.scores(model, windows[:, :-1]),
                     oracle.scores(values, windows[:, :-1], 1))
        assert_close(observe.loss(model, windows), oracle.loss(values, windows, 1))


@check("Apply the temperature first, and then top_p. The likeliest token is always kept, and a "
       "top_p of 1 keeps all, however their total rounds. Scores may be huge. Leave them as they "
       "are.", criterion="sampling", needs="test_top_p")
def test_any_chances() -> None:
    """next_chances is right for any scores and settings."""
    observe.stand_in_for_autograd()
    for temperature, top_p, weights in [(1, 0.01, [0, 0, 0, 1]), (0.5, 0.8, [9, 0, 0, 16]),
                                        (1, 0.8, [3, 0, 2, 4]), (1, 1, [3, 1, 2, 4])]:
        scores = np.log([3, 1, 2, 4]) + 900
        assert_close(next_chances(scores, temperature, top_p), np.divide(weights, sum(weights)))
        assert_close(scores - 900, np.log([3, 1, 2, 4]))
    for size in (6, 7, 10):
        assert_close(next_chances(np.zeros(size), 1, 1), np.full(size, 1 / size))
    many = np.arange(1000) * 7 % 1000
    assert_close(next_chances(many / 1e6, 1, 0.6005) * 601, many >= 399)


@check("Use the temperature and the top_p that you are given, and the model's own context_size. "
       "n_tokens may be 0. Return all the given ids, even if the model cannot read so many.",
       criterion="sampling", needs="test_generate", weight=0.5)
def test_any_settings() -> None:
    """generate is right for any settings."""
    observe.stand_in_for_autograd()
    assert observe.generated_sums(11, 3, [5], 0, 1, 0.9) == [5]
    assert observe.generated_sums(11, 1, [5, 7], 2, 1, 0.9) == [5, 7, 7, 7]
    assert observe.generated_sums(11, 3, [5, 1, 2, 3], 2, 1, 0.9) == [5, 1, 2, 3, 6, 0]
    rows = np.log([[3, 1, 4]])
    for temperature, top_p, drawn in [(0.01, 1, {2}), (1, 0.01, {2}), (100, 0.9, {0, 1, 2})]:
        # 60 draws miss one of three tokens less than once in a billion.
        assert set(observe.generated(rows, 2, [2], 60, temperature, top_p)) == drawn


@check("Pass on the temperature and top_p, and draw each token with the rng that you are given.",
       criterion="sampling", needs="test_generate", slow=5)
def test_draws() -> None:
    """generate draws by the chances."""
    observe.stand_in_for_autograd()
    rows, seeds = np.log([[3, 1, 4]]), count()

    def draw(n_tokens: int, seed: int) -> Any:
        return observe.generated(rows, 2, [0, 1, 2], n_tokens, 0.5, 0.9, seed=seed)[3:]

    assert draw(60, 1) == draw(60, 1) != draw(60, 2)
    assert_drawn_in_proportion(lambda n: draw(n, next(seeds)), {0: 9, 2: 16}, tolerance=0.12)


@check("Mend the earlier steps first. If they pass, look for a Tensor that you made from another's "
       "data, which cuts the gradient's path.", criterion="learning", needs="test_loss")
def test_gradients() -> None:
    """The whole model's gradients match finite differences."""
    model, rng = Transformer(5, 4, 4, 2, 2), np.random.default_rng(1)
    values, windows = random_parameters(model), rng.integers(5, size=(3, 4))
    observe.set_parameters(model, values)
    names = ["embeddings", "positions",
             *(f"blocks[{number}].{name}" for number in range(2) for name in IN_BLOCK), "output"]
    gradients = observe.gradients(model, windows)
    assert len(gradients) == len(names)
    for number in reversed(range(len(names))):  # The first one wrong is nearest the cause.
        direction = rng.normal(size=values[number].shape)
        above, below = (
            oracle.loss([*values[:number], values[number] + step * direction, *values[number + 1:]],
                        windows, 2) for step in (STEP, -STEP))
        assert np.shape(gradients[number]) == direction.shape and is_close(
            np.vdot(gradients[number], direction), (above - below) / (2 * STEP)), (
            f"The gradient is wrong for {names[number]}.")
