"""Part h, steps 4 to 6: a small GPT. See the handout.

The weights are made for you. Replace each `raise NotImplementedError` line with your code, and
import from autograd the operations that you need.
"""

import numpy as np

from autograd import Tensor


def random_weights(rng: np.random.Generator, rows: int, columns: int, size: float) -> Tensor:
    """Return a matrix of random numbers, of about this size."""
    return Tensor(rng.standard_normal((rows, columns), dtype=np.float32) * size)


def split_heads(x: Tensor, n_heads: int) -> Tensor:
    """Turn (batch, length, width) into (batch, n_heads, length, width // n_heads)."""
    raise NotImplementedError("split_heads")


def join_heads(x: Tensor) -> Tensor:
    """Undo split_heads."""
    raise NotImplementedError("join_heads")


def attention_bias(n_heads: int, length: int) -> np.ndarray:
    """Return what each head adds to the score that token i gives to token j."""
    raise NotImplementedError("attention_bias")


def attention_shares(queries: Tensor, keys: Tensor) -> Tensor:
    """Return how much of its attention each token gives to each, in each head."""
    raise NotImplementedError("attention_shares")


class Attention:
    """The only place where one token learns anything about another."""

    def __init__(self, width: int, n_heads: int, rng: np.random.Generator) -> None:
        self.n_heads = n_heads
        self.query = random_weights(rng, width, width, width**-0.5)
        self.key = random_weights(rng, width, width, width**-0.5)
        self.value = random_weights(rng, width, width, width**-0.5)
        self.output = random_weights(rng, width, width, 0.005)  # A new block changes x little.
        self.shares = np.zeros(0)  # Those of the latest forward, which the explorer draws.

    def forward(self, x: Tensor) -> Tensor:
        """Return what each token gathers. It has the shape of x: (batch, length, width).

        Keep the array of the attention shares as self.shares.
        """
        raise NotImplementedError("Attention.forward")


class Block:
    """Attention, and then a small network that works on each token alone."""

    def __init__(self, width: int, n_heads: int, rng: np.random.Generator) -> None:
        self.attention = Attention(width, n_heads, rng)
        self.up = random_weights(rng, width, 2 * width, width**-0.5)
        self.down = random_weights(rng, 2 * width, width, 0.005)

    def parameters(self) -> list[Tensor]:
        """Return the tensors that training changes."""
        attention = self.attention
        return [attention.query, attention.key, attention.value, attention.output,
                self.up, self.down]

    def forward(self, x: Tensor) -> Tensor:
        """Return x, (batch, length, width), with what both halves add to it."""
        raise NotImplementedError("Block.forward")


class Transformer:
    """Scores every possible next token, at every place of a text at once."""

    def __init__(self, vocabulary_size: int, context_size: int, width: int, n_heads: int,
                 n_blocks: int, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.context_size = context_size
        self.embeddings = random_weights(rng, vocabulary_size, width, 0.5)
        self.positions = random_weights(rng, context_size, width, 0.02)
        self.blocks = [Block(width, n_heads, rng) for _ in range(n_blocks)]
        self.output = random_weights(rng, width, vocabulary_size, 0.02)

    def parameters(self) -> list[Tensor]:
        """Return the tensors that training changes."""
        in_blocks = [tensor for block in self.blocks for tensor in block.parameters()]
        return [self.embeddings, self.positions, *in_blocks, self.output]

    def forward(self, ids: np.ndarray) -> Tensor:
        """Turn ids, (batch, length), into scores, (batch, length, vocabulary_size)."""
        raise NotImplementedError("Transformer.forward")

    def loss(self, windows: np.ndarray) -> Tensor:
        """Return the loss at predicting each id of windows, (batch, length + 1), but the first."""
        raise NotImplementedError("Transformer.loss")


def next_chances(scores: np.ndarray, temperature: float, top_p: float) -> np.ndarray:
    """Turn one row of scores into chances, of which only the likeliest are kept."""
    raise NotImplementedError("next_chances")


def generate(model: Transformer, ids: list[int], n_tokens: int, temperature: float, top_p: float,
             rng: np.random.Generator) -> list[int]:
    """Return a new list: the ids, and then n_tokens more that are drawn one by one."""
    raise NotImplementedError("generate")
