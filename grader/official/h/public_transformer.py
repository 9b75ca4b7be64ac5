"""Public checks of transformer.py. Only the last two use the student's own operations."""
import math
from typing import Any

import numpy as np

from grader.judge.checks import check, observe, submission_random
from transformer import (Attention, Block, Transformer, attention_bias, attention_shares,
                         join_heads, next_chances, split_heads)

from .tools import assert_close, is_close, random_arrays

SAME, SWAP, ZERO = [[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, 0], [0, 0]]


def small_model(k: float) -> Any:
    """Return a model of three ids, whose one block adds nothing."""
    observe.stand_in_for_attention()
    model = Transformer(3, 3, 2, 1, 1)
    observe.set_all_to_zero(model)
    observe.set_weights(model, {"embeddings": [[1, 6], [0, 1], [-2, -1]],
                                "positions": [[0, 1], [3, -4], [9, 9]],
                                "output": [[1, 0, k], [0, 1, 0]]})
    return model


@check("Reshape to (batch, length, n_heads, head_width), and then swap two axes. A reshape alone "
       "mixes up the tokens.", criterion="attention")
def test_split_heads() -> None:
    """split_heads gives each head its own columns."""
    observe.stand_in_for_autograd()
    x, = random_arrays((1, 3, 4))
    assert_close(observe.result_of(split_heads, [x], 2), [[x[0, :, :2], x[0, :, 2:]]])


@check("Swap the axes back first, and then reshape.", criterion="attention")
def test_join_heads() -> None:
    """join_heads lays the heads side by side."""
    observe.stand_in_for_autograd()
    x, = random_arrays((1, 2, 3, 2))
    assert_close(observe.result_of(join_heads, [x]), [np.hstack(x[0])])


@check("Row i is the token that looks. It sees itself and those before it: only j > i is -inf.",
       criterion="attention", weight=1.5)
def test_mask() -> None:
    """attention_bias hides later tokens, and no others."""
    for length in (3, submission_random().randrange(4, 9)):
        hidden = np.isneginf(attention_bias(1, length)).tolist()
        assert hidden == [[[j > i for j in range(length)] for i in range(length)]]


@check("Head h takes 0.4 ** h off the score for each step back. The first head is number 0.",
       criterion="attention")
def test_distance() -> None:
    """attention_bias favours near tokens."""
    assert_close(np.array(attention_bias(2, 3))[:, 2, :2], [[-2, -1], [-0.8, -0.4]])


@check("Add the bias before the softmax. Each row must add up to 1.", criterion="attention",
       needs="test_mask")
def test_shares() -> None:
    """With nothing to choose by, the shares follow the bias."""
    observe.stand_in_for_autograd()
    zeros = np.zeros((1, 1, 2, 4))
    assert_close(observe.result_of(attention_shares, [zeros, zeros]),
                 [[[[1, 0], [0.2689, 0.7311]]]])


@check("A score is the query of i times the key of j, divided by the root of the head's width. "
       "The bias is added after that.", criterion="attention", needs="test_shares", weight=1.5)
def test_scale() -> None:
    """A query finds the key that matches it."""
    observe.stand_in_for_autograd()
    k = submission_random().randrange(20, 50) / 10
    queries, keys = [[[[0, 0, 0, 0], [k, 0, 0, 0]]]], [[[[1, 0, 0, 0], [0, 1, 0, 0]]]]
    own = 1 / (1 + math.exp(k / 2 - 1))
    assert_close(observe.result_of(attention_shares, [queries, keys]), [[[[1, 0], [1 - own, own]]]])


@check("Mix the values by the shares, join the heads, and multiply by self.output.",
       criterion="attention", needs="test_shares", weight=1.5)
def test_attention() -> None:
    """Attention gathers the values of earlier tokens."""
    observe.stand_in_for_autograd()
    k = submission_random().randrange(2, 99)
    attention = observe.make(Attention, 2, 1)
    observe.set_weights(attention, {"query": ZERO, "key": SAME, "value": [[k, 0], [0, 1]],
                                    "output": SWAP})
    assert_close(observe.forward(attention, [SAME]), [[[0, k], [0.7311, 0.2689 * k]]])


@check("Add what attention returns to x itself, and not to the normalized x.", criterion="model",
       weight=1.5)
def test_block_attention() -> None:
    """A block adds what attention gathers."""
    observe.stand_in_for_attention()
    k = submission_random().randrange(2, 99)
    block = observe.make(Block, 2, 1)
    observe.set_all_to_zero(block)
    observe.set_weights(block, {"attention.value": [[k, 0], [0, 1]], "attention.output": SAME})
    assert_close(observe.forward(block, [[[1, 7]]]), [[[1 + 0.2 * k, 8.4]]])


@check("Normalize, multiply by up, apply relu, multiply by down, and add that to x.",
       criterion="model", weight=1.5)
def test_block_network() -> None:
    """A block adds what its network computes."""
    observe.stand_in_for_attention()
    k = submission_random().randrange(2, 99)
    block = observe.make(Block, 2, 1)
    observe.set_weights(block, {"attention.output": ZERO, "up": [[1, -1, 0, 0], [0, 0, 1, 0]],
                                "down": [[k, 0], [5, 5], [0, 1], [0, 0]]})
    assert_close(observe.forward(block, [[[1, 7]]]), [[[1 + 0.2 * k, 8.4]]])


@check("Add each place's row of positions to its token's embedding. A text may be shorter than "
       "the context. Normalize once more before the output.", criterion="model", weight=1.5)
def test_forward() -> None:
    """The model scores the next token at each place."""
    k = submission_random().randrange(2, 99)
    assert_close(observe.scores(small_model(k), [[0, 1]]), [[[0.2, 1.4, 0.2 * k], [1, -1, k]]])


@check("The model reads each window but its last id, and the targets are each window but its "
       "first.", criterion="model", needs="test_forward", weight=1.5)
def test_loss() -> None:
    """The loss is at predicting the next id."""
    assert_close(observe.loss(small_model(1), [[0, 1, 2]]), 0.6150)


@check("Divide the scores by the temperature, before the softmax. A top_p of 1 keeps every token, "
       "even if rounding leaves their total just below 1.", criterion="sampling")
def test_temperature() -> None:
    """A low temperature sharpens the chances."""
    observe.stand_in_for_autograd()
    assert_close(next_chances(np.log([0.2, 0.5, 0.3]), 0.5, 1), [0.1053, 0.6579, 0.2368])
    k = submission_random().randrange(2, 30)
    assert_close(next_chances(np.log([1, k * k]), 2, 1), [1 / (1 + k), k / (1 + k)])


@check("Keep the token that takes the total to top_p or past it, too. Then divide by the total.",
       criterion="sampling", needs="test_temperature", weight=1.5)
def test_top_p() -> None:
    """top_p keeps only the likeliest tokens."""
    observe.stand_in_for_autograd()
    assert_close(next_chances(np.log([0.2, 0.5, 0.3]), 1, 0.7), [0, 0.625, 0.375])


@check("Stop as soon as the total is top_p or more, even if the next token is just as likely.",
       criterion="sampling", needs="test_top_p", weight=0.25)
def test_exactly_top_p() -> None:
    """A total of exactly top_p is enough."""
    observe.stand_in_for_autograd()
    # Halves are exact however the softmax is computed. Either token may be the one that is kept.
    assert_close(sorted(next_chances(np.zeros(2), 1, 0.5)), [0, 1])


@check("Give the model the last context_size ids, as a batch of one, and use the scores of the "
       "last place, which may be the only one. Return a new list, which starts with the given ids.",
       criterion="sampling", weight=1.5)
def test_generate() -> None:
    """generate feeds each new token back in."""
    observe.stand_in_for_autograd()
    first = submission_random().randrange(1, 10)
    ids = [first]
    result = observe.generated_sums(11, 2, ids, 5, 1, 0.9)
    assert result == [first * k % 11 for k in (1, 1, 2, 3, 5, 8)]
    assert ids == [first]


@check("Each token may depend only on itself and those before it. Check the mask, and that "
       "split_heads, softmax and normalize keep the tokens apart.", criterion="learning",
       needs="test_forward")
def test_causal() -> None:
    """No later token changes an earlier prediction."""
    model = Transformer(5, 4, 4, 2, 2)
    observe.set_random_parameters(model, submission_random().randrange(1000))
    first, second = (observe.scores(model, [[1, 2, 3, last]])[0] for last in (0, 4))
    assert not np.array_equal(first[3], second[3]), "The last id changes nothing at all."
    assert is_close(first[:3], second[:3]), "The last id changes the scores before it."


@check("Mend the earlier steps first. If they pass, look for a Tensor that you made from another's "
       "data, which cuts the gradient's path.", criterion="learning", needs="test_loss", slow=5)
def test_copying() -> None:
    """The model learns to copy a token from further back than a trigram can see."""
    windows = [[token, 4, 5, 6, 7, token] for token in range(4)]
    chance = np.mean(observe.chances_after_training(Transformer(8, 5, 16, 4, 1), windows, 150))
    assert chance > 0.75, (f"After training, the copied token has a chance of {chance:.2f}. "
                           "A blind guess gives 0.25.")
