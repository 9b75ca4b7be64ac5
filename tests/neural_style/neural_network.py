"""Right code in another style: no helper classes, float64, and masks for the classes."""
import numpy as np

from dense_layer import DenseLayer


def class_bounds(V, K):
    if K < 1 or K > V:
        raise ValueError
    k = np.arange(K + 1)
    return (k + (V - K) * k * k // (K * K)).tolist()


def softmax(Z):
    return np.exp(Z - np.logaddexp.reduce(Z, axis=1)[:, None])


class NeuralNetwork:
    def __init__(self, V, C, D, sizes, activation="tanh", n_classes=1, seed=0):
        self.vocabulary_size, self.context_size, self.embedding_size = V, C, D
        self.layer_sizes, self.activation, self.n_classes = tuple(sizes), activation, n_classes
        rng = np.random.default_rng(seed)
        width, self.hidden = C * D, []
        for size in sizes:
            self.hidden.append(DenseLayer(width, size, activation, rng))
            width = size
        self.widths = np.diff(class_bounds(V, n_classes))
        widths = [V] if n_classes == 1 else [n_classes, *self.widths]
        self.heads = [DenseLayer(width, each, "linear", rng) for each in widths]
        self.E = rng.uniform(-1, 1, (V, D))

    def parameters(self):
        return sum(([layer.W, layer.b] for layer in self.hidden + self.heads), [self.E])

    def features(self, X):
        H = np.concatenate([self.E[X[:, i]] for i in range(self.context_size)], axis=1)
        for layer in self.hidden:
            H = layer.forward(H)
        return H

    def predict(self, X):
        H = self.features(X)
        P = [softmax(head.forward(H)) for head in self.heads]
        if self.n_classes == 1:
            return P[0]
        return np.repeat(P[0], self.widths, axis=1) * np.hstack(P[1:])

    def loss(self, X, y):
        return -np.log(self.predict(X)[range(len(y)), y] + 1e-12).mean()

    def loss_and_gradients(self, X, y):
        H, everyone = self.features(X), np.ones(len(y), bool)
        jobs = [(everyone, y)]
        if self.n_classes > 1:
            classes = np.repeat(np.arange(self.n_classes), self.widths)[y]
            starts = np.cumsum(self.widths) - self.widths
            jobs = [(everyone, classes)] + [(classes == k, y - s) for k, s in enumerate(starts)]
        loss, dH = 0, np.zeros_like(H)
        for head, (mask, choices) in zip(self.heads, jobs):
            P = softmax(head.forward(H[mask]))
            Y = choices[mask, None] == np.arange(P.shape[1])
            loss -= np.log(P[Y] + 1e-12).sum() / len(y)
            dH[mask] += head.backward((P - Y) / len(y))
        for layer in self.hidden[::-1]:
            dH = layer.backward(dH)
        dE = np.column_stack([np.bincount(X.ravel(), column, self.vocabulary_size)
                              for column in dH.reshape(-1, self.embedding_size).T])
        return loss, sum(([layer.dW, layer.db] for layer in self.hidden + self.heads), [dE])
