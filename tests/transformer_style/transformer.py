"""Part h in another style: named calls, loops for the bias, and draws from a running total."""
import math

import numpy as np

import autograd as ag


def random_weights(rng, rows, columns, size):
    return ag.Tensor(rng.normal(0, size, (rows, columns)).astype(np.float32))


def split_heads(x, n_heads):
    return ag.swap_axes(ag.reshape(x, [*x.data.shape[:2], n_heads, -1]), -2, -3)


def join_heads(x):
    x = ag.swap_axes(x, first=2, second=1)
    return ag.reshape(x, x.data.shape[:2] + (-1,))


def attention_bias(n_heads, length):
    bias = np.full((n_heads, length, length), float("-inf"), dtype=np.float32)
    for h in range(n_heads):
        for i in range(length):
            for j in range(i + 1):
                bias[h, i, j] = (j - i) * 0.4**h
    return bias


def attention_shares(queries, keys):
    shape = keys.data.shape
    scores = ag.matmul(ag.divide(queries, math.sqrt(shape[3])), ag.swap_axes(keys, -1, -2))
    return ag.softmax(ag.add(ag.Tensor(attention_bias(shape[1], shape[2])), scores), axis=-1)


class Attention:
    def __init__(self, width, n_heads, rng):
        self.n_heads = n_heads
        self.query, self.key, self.value = (
            random_weights(rng, width, width, width**-0.5) for _ in range(3))
        self.output = random_weights(rng, width, width, 0.005)

    def forward(self, x):
        q, k, v = [split_heads(ag.matmul(x, weights), self.n_heads)
                   for weights in (self.query, self.key, self.value)]
        shares = attention_shares(q, k)
        self.shares = shares.data.copy()
        return ag.matmul(join_heads(ag.matmul(shares, v)), self.output)


class Block:
    def __init__(self, width, n_heads, rng):
        self.attention = Attention(width, n_heads, rng)
        self.up = random_weights(rng, width, 2 * width, width**-0.5)
        self.down = random_weights(rng, 2 * width, width, 0.005)

    def parameters(self):
        names = ("query", "key", "value", "output")
        return [getattr(self.attention, name) for name in names] + [self.up, self.down]

    def forward(self, x):
        x += self.attention.forward(x=ag.normalize(x))
        hidden = ag.relu(ag.matmul(ag.normalize(x), self.up))
        return ag.add(ag.matmul(hidden, self.down), x)


class Transformer:
    def __init__(self, vocabulary_size, context_size, width, n_heads, n_blocks, seed=0):
        rng = np.random.default_rng(seed + 1)
        self.context_size = context_size
        self.embeddings = random_weights(rng, vocabulary_size, width, 0.5)
        self.positions = random_weights(rng, context_size, width, 0.02)
        self.blocks = [Block(width, n_heads, rng) for _ in range(n_blocks)]
        self.output = random_weights(rng, width, vocabulary_size, 0.02)

    def parameters(self):
        return sum((block.parameters() for block in self.blocks),
                   [self.embeddings, self.positions]) + [self.output]

    def forward(self, ids):
        x = ag.add(ag.lookup(self.positions, np.indices(ids.shape)[1]),
                   ag.lookup(self.embeddings, ids))
        for block in self.blocks:
            x = block.forward(x)
        return ag.matmul(ag.normalize(x), self.output)

    def loss(self, windows):
        scores = ag.reshape(self.forward(windows[:, :-1]), (-1, self.output.data.shape[1]))
        return ag.cross_entropy(scores, np.concatenate(windows[:, 1:]))


def next_chances(scores, temperature, top_p):
    chances = np.exp((scores - max(scores)) / temperature)
    chances = chances / chances.sum()
    order = chances.argsort()[::-1]
    chances[order[np.searchsorted(chances[order].cumsum(), top_p) + 1:]] = 0
    return chances / chances.sum()


def generate(model, ids, n_tokens, temperature, top_p, rng):
    for _ in range(n_tokens):
        scores = model.forward(np.array(ids)[None, -model.context_size:]).data[0][-1]
        totals = next_chances(scores, temperature, top_p).cumsum()
        ids = ids + [np.searchsorted(totals, rng.random() * totals[-1], side="right")]
    return ids[:]
