"""A small GPT: each token gathers from the tokens before it, and then predicts the next."""

import numpy as np

from autograd import Tensor, cross_entropy, lookup, normalize, relu, reshape, softmax, swap_axes


def random_weights(rng: np.random.Generator, rows: int, columns: int, size: float) -> Tensor:
    """Return a matrix of random numbers, of about this size."""
    return Tensor(rng.standard_normal((rows, columns), dtype=np.float32) * size)


def split_heads(x: Tensor, n_heads: int) -> Tensor:
    """Turn (batch, length, width) into (batch, n_heads, length, width // n_heads)."""
    batch, length, width = x.data.shape
    return swap_axes(reshape(x, (batch, length, n_heads, width // n_heads)), 1, 2)


def join_heads(x: Tensor) -> Tensor:
    """Undo split_heads."""
    batch, n_heads, length, head_width = x.data.shape
    return reshape(swap_axes(x, 1, 2), (batch, length, n_heads * head_width))


def attention_bias(n_heads: int, length: int) -> np.ndarray:
    """Return what each head adds to the score that token i gives to token j."""
    places = np.arange(length)
    distances = places[:, np.newaxis] - places                  # (length, length): i - j
    slopes = 0.4 ** np.arange(n_heads).reshape(n_heads, 1, 1)   # Later heads see further.
    return np.where(distances < 0, -np.inf, -slopes * distances)


def attention_shares(queries: Tensor, keys: Tensor) -> Tensor:
    """Return how much of its attention each token gives to each, in each head."""
    _, n_heads, length, head_width = queries.data.shape
    # Dividing by the root keeps a sum of head_width products about as large as one of them.
    scores = queries @ swap_axes(keys, 2, 3) * head_width**-0.5
    return softmax(scores + attention_bias(n_heads, length))    # (batch, n_heads, length, length)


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
        """Return what each token gathers. It has the shape of x: (batch, length, width)."""
        queries = split_heads(x @ self.query, self.n_heads)
        keys = split_heads(x @ self.key, self.n_heads)
        values = split_heads(x @ self.value, self.n_heads)
        shares = attention_shares(queries, keys)
        self.shares = shares.data
        return join_heads(shares @ values) @ self.output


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
        x = x + self.attention.forward(normalize(x))
        return x + relu(normalize(x) @ self.up) @ self.down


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
        places = np.arange(ids.shape[1])
        x = lookup(self.embeddings, ids) + lookup(self.positions, places)
        for block in self.blocks:
            x = block.forward(x)                                # (batch, length, width)
        return normalize(x) @ self.output

    def loss(self, windows: np.ndarray) -> Tensor:
        """Return the loss at predicting each id of windows, (batch, length + 1), but the first."""
        scores = self.forward(windows[:, :-1])
        targets = windows[:, 1:].flatten()
        return cross_entropy(reshape(scores, (len(targets), -1)), targets)


def next_chances(scores: np.ndarray, temperature: float, top_p: float) -> np.ndarray:
    """Turn one row of scores into chances, of which only the likeliest are kept."""
    chances = softmax(Tensor(scores / temperature)).data
    kept = np.zeros_like(chances)
    total = 0.0
    for token in np.argsort(-chances):
        kept[token] = chances[token]
        total += chances[token]
        if total >= top_p:
            break
    kept /= kept.sum()
    return kept


def generate(model: Transformer, ids: list[int], n_tokens: int, temperature: float, top_p: float,
             rng: np.random.Generator) -> list[int]:
    """Return a new list: the ids, and then n_tokens more that are drawn one by one."""
    ids = list(ids)
    for _ in range(n_tokens):
        context = np.array([ids[-model.context_size:]])         # (1, length)
        chances = next_chances(model.forward(context).data[0, -1], temperature, top_p)
        ids.append(int(rng.choice(len(chances), p=chances)))
    return ids
