"""Part h in another style: tuples, whole Jacobians, a queue, and an operation of its own."""
from collections import Counter

import numpy as np

EPSILON = 1e-5


class Tensor:
    def __init__(self, data, inputs=(), rule=lambda grad: []):
        self.data, self.inputs, self.rule, self.grad = np.asarray(data), inputs, rule, None

    def __add__(self, other):
        return add(self, self._as_tensor(other))

    def __mul__(self, other):
        return multiply(self, self._as_tensor(other))

    def __matmul__(self, other):
        return matmul(self, other)

    def _as_tensor(self, other):
        return other if isinstance(other, Tensor) else Tensor(np.asarray(other, self.data.dtype))


def unbroadcast(grad, shape):
    padded = (1,) * (np.ndim(grad) - len(shape)) + tuple(shape)
    return np.sum(grad, tuple(i for i, size in enumerate(padded) if size == 1)).reshape(shape)


def binary(data, a, b, for_a, for_b):
    return Tensor(data, (a, b), lambda g: (unbroadcast(for_a(g), a.data.shape),
                                           unbroadcast(for_b(g), b.data.shape)))


def add(a, b):
    return binary(a.data + b.data, a, b, np.copy, np.copy)


def multiply(a, b):
    return binary(a.data * b.data, a, b, lambda g: b.data * g, lambda g: a.data * g)


def matmul(a, b):
    return binary(np.matmul(a.data, b.data), a, b,
                  lambda g: np.einsum("...ik,...jk->...ij", g, b.data),
                  lambda g: np.einsum("...ij,...ik->...jk", a.data, g))


def divide(x, number):
    return Tensor(x.data / number, (x,), lambda g: (g / number,))


def backward(loss):
    users, found = Counter(), [loss]
    for tensor in found:
        tensor.grad = np.zeros_like(tensor.data)
        for source in tensor.inputs:
            if not users[id(source)]:
                found.append(source)
            users[id(source)] += 1
    loss.grad += 1
    ready = [loss]
    while ready:
        tensor = ready.pop()
        grads = tensor.rule(tensor.grad) if tensor.inputs else ()
        for i, source in enumerate(tensor.inputs):
            source.grad += grads[i]
            users[id(source)] -= 1
            if users[id(source)] == 0:
                ready.append(source)


def relu(x):
    on = x.data >= 0
    return Tensor(np.where(on, x.data, 0), (x,), lambda g: (np.where(on, g, 0),))


def reshape(x, shape):
    return Tensor(np.reshape(x.data, shape).copy(), (x,), lambda g: (np.reshape(g, x.data.shape),))


def swap_axes(x, first, second):
    return Tensor(np.swapaxes(x.data, first, second), (x,),
                  lambda g: (np.swapaxes(g, second, first),))


def lookup(table, ids):
    def rule(g):
        total = np.zeros_like(table.data)
        for index in np.ndindex(np.shape(ids)):
            total[ids[index]] += g[index]
        return (total,)
    return Tensor(np.take(table.data, ids, axis=0), (table,), rule)


def log_softmax(data):
    return data - np.logaddexp.reduce(data, axis=-1, keepdims=True)


def softmax(x, axis=-1):
    assert axis == -1
    y = np.exp(log_softmax(x.data))
    slopes = y[..., None] * (np.eye(y.shape[-1], dtype=y.dtype) - y[..., None, :])
    return Tensor(y, (x,), lambda g: (np.einsum("...i,...ij->...j", g, slopes),))


def normalize(x):
    n = x.data.shape[-1]
    scale = (np.sum(np.square(x.data), -1, keepdims=True) / n + EPSILON) ** -0.5
    return Tensor(x.data * scale, (x,), lambda g: (
        g * scale - x.data * scale**3 * np.sum(g * x.data, -1, keepdims=True) / n,))


def cross_entropy(scores, targets):
    logs = log_softmax(scores.data)
    hot = np.eye(logs.shape[1], dtype=logs.dtype)[targets]
    return Tensor(-logs[hot == 1].sum() / len(logs), (scores,),
                  lambda g: ((np.exp(logs) - hot) * g / len(logs),))
