"""Right code in another style: sliced batches, Python's shuffle, a count of bad epochs."""
import math
import random
from copy import deepcopy

import numpy as np

SHAPES = {"constant": lambda p: 1, "linear": lambda p: 1 - p,
          "cosine": lambda p: math.cos(math.pi * p / 2) ** 2}


class ModelTrainer:
    def __init__(self, net, lr=0.02, schedule="linear", decay=0.6, batch=1024, seed=0):
        if schedule not in SHAPES:
            raise ValueError(schedule)
        self.net, self.lr, self.decay, self.batch = net, lr, decay, batch
        self.shape, self.random, self.v, self.t = SHAPES[schedule], random.Random(seed), {}, 0

    def make_examples(self, ids):
        C = self.net.context_size
        if len(ids) < C + 1:
            raise ValueError("too short")
        return np.array([ids[i - C:i] for i in range(C, len(ids))]), ids[C:]

    def perplexity(self, ids):
        X, y = self.make_examples(ids)
        total = sum(self.net.loss_and_gradients(X[i:i + 5000], y[i:i + 5000])[0]
                    * len(y[i:i + 5000]) for i in range(0, len(y), 5000))
        return np.exp(total / len(y))

    def rate_at(self, p):
        return self.lr * self.shape(p)

    def update(self, grads, lr):
        self.t += 1
        for i, P in enumerate(self.net.parameters()):
            self.v[i] = 0.999 * self.v.get(i, 0) + 0.001 * np.square(grads[i])
            grads[i] /= np.sqrt(self.v[i] / (1 - 0.999 ** self.t)) + 1e-8
            P[:] = P * (1 - lr * self.decay if P.ndim > 1 else 1) - lr * grads[i]

    def train(self, ids, held_out, epochs=4, patience=2, on_batch=None):
        X, y = self.make_examples(ids)
        order, starts = list(range(len(y))), range(0, len(y), self.batch)
        history, step, bad = [], 0, 0
        while len(history) < epochs and bad < patience:
            self.random.shuffle(order)
            losses = []
            for start in starts:
                rows = order[start:start + self.batch]
                loss, grads = self.net.loss_and_gradients(X[rows], y[rows])
                self.update(grads, self.rate_at(step / (epochs * len(starts))))
                step += 1
                losses.append(loss)
                if on_batch:
                    on_batch()
            history.append((np.mean(losses), np.log(self.perplexity(held_out))))
            print("epoch", len(history), history[-1])
            bad += 1
            if history[-1][1] == min(pair[1] for pair in history):
                best, bad = deepcopy(self.net), 0
        for P, Q in zip(self.net.parameters(), best.parameters()):
            np.copyto(P, Q)
        return history
