"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
from collections.abc import Callable, Sequence
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

STEP = 1e-6  # The checks work in float64. So short a step does not cross relu's corner.


def _tensor(data: Any, *origin: Any, dtype: Any = float) -> Any:
    return import_module("autograd").Tensor(np.array(data, dtype=dtype), *origin)


def _data(result: Any) -> Any:
    if not isinstance(result, import_module("autograd").Tensor):
        raise TypeError(f"The result should be a Tensor, but is of type {type(result).__name__}.")
    return np.array(result.data)


def _copies(values: Sequence[Any]) -> list[Any]:
    return [value.copy() if isinstance(value, np.ndarray) else value for value in values]


def result_of(function: Any, arrays: Sequence[Any], *others: Any) -> Any:
    """Call a function on tensors that hold these arrays, and return the result's data."""
    return _data(function(*map(_tensor, arrays), *_copies(others)))


def rule_of(operation: Any, arrays: Sequence[Any], *others: Any) -> dict[str, Any]:
    """Return what an operation's rule gives for some gradient, and what finite differences do."""
    tensors = list(map(_tensor, arrays))
    result = operation(*tensors, *_copies(others))
    grad = np.array(np.random.default_rng(0).uniform(0.5, 2, _data(result).shape).round(1))
    grad.flat[::2] *= -1
    given, before = grad.copy(), _data(result)
    operation(*(_tensor(np.flip(array) + 1) for array in arrays), *_copies(others))
    gradients = result.rule(given)
    is_list = isinstance(gradients, (list, tuple))
    return {"grad": grad, "gradients": [np.array(each) for each in gradients] if is_list else None,
            "has_inputs": list(map(id, result.inputs)) == list(map(id, tensors)),
            "is_unchanged": all(map(np.array_equal, [grad, before, *arrays],
                                    [given, result.data, *(each.data for each in tensors)])),
            "slopes": _slopes(tensors, lambda: (
                operation(*tensors, *_copies(others)).data * grad).sum())}


def _slopes(tensors: Sequence[Any], measure: Callable[[], Any]) -> list[Any]:
    slopes = [np.zeros(tensor.data.shape) for tensor in tensors]
    for tensor, slope in zip(tensors, slopes):
        for index in np.ndindex(slope.shape):
            value = tensor.data[index]
            for sign in (1, -1):
                tensor.data[index] = value + sign * STEP
                slope[index] += sign * float(measure()) / (2 * STEP)
            tensor.data[index] = value
    return slopes


def types_from_float32(operation: Any, shapes: Sequence[Any],
                       *others: Any) -> tuple[str, list[str]]:
    """Give an operation and its rule float32. Return the types of the result and the gradients."""
    tensors = [_tensor(np.ones(shape), dtype=np.float32) for shape in shapes]
    result = operation(*tensors, *_copies(others))
    data = _data(result)
    gradients = result.rule(np.ones(data.shape, np.float32))
    return str(data.dtype), [str(np.asarray(each).dtype) for each in gradients]


def types_after_backward() -> list[str]:
    """Go back through two tensors of float32, and return the types of their gradients."""
    x = _tensor([3], dtype=np.float32)
    loss = _tensor([6], [x, x], lambda grad: [grad, grad], dtype=np.float32)
    import_module("autograd").backward(loss)
    return [str(np.asarray(each.grad).dtype) for each in (x, loss)]


def grads_after_backward(sums: dict[str, list[tuple[float, str]]], times: int = 1,
                         shape: tuple[int, ...] = ()) -> Any:
    """Build tensors by hand, each a weighted sum of earlier ones, and go back from the last."""
    tensors: dict[str, Any] = {}
    for name, terms in sums.items():
        def rule(grad: Any, terms: Any = terms) -> list[Any]:
            return [grad if weight == 1 else np.array(weight * grad) for weight, _ in terms]
        origin = ([tensors[source] for _, source in terms], rule) if terms else ()
        tensors[name] = _tensor(np.full(shape, 3), *origin)
    for _ in range(times):
        import_module("autograd").backward(tensors[name])
    return {name: None if each.grad is None else np.asarray(each.grad).tolist()
            for name, each in tensors.items()}


def _shares(scores: Any) -> Any:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


# For each operation: how many tensors it takes, how many other arguments, and its result.
RESULTS: dict[str, tuple[int, int, Callable[..., Any]]] = {
    "add": (2, 0, np.add), "multiply": (2, 0, np.multiply), "matmul": (2, 0, np.matmul),
    "relu": (1, 0, lambda x: x.clip(0)), "reshape": (1, 1, np.reshape),
    "swap_axes": (1, 2, np.swapaxes), "lookup": (1, 1, lambda table, ids: table[ids]),
    "softmax": (1, 0, _shares),
    "normalize": (1, 0, lambda x: x / np.sqrt(np.mean(x * x, -1, keepdims=True) + 1e-5)),
    "cross_entropy": (1, 1, lambda x, ids: -np.log(_shares(x)[range(len(x)), ids]).mean())}


def stand_in_for_autograd() -> None:
    """Give the operations right results and no rules, so that a slip costs only its own step."""
    autograd, transformer = import_module("autograd"), import_module("transformer")

    def stand_in(own: Any, n_tensors: int, n_others: int, result: Callable[..., Any]) -> Any:
        def operation(*values: Any, **options: Any) -> Any:
            tensors = [each for each in values[:n_tensors] if isinstance(each, autograd.Tensor)]
            if options or (len(tensors), len(values)) != (n_tensors, n_tensors + n_others):
                return own(*values, **options)  # The student's takes more than the handout's.
            return autograd.Tensor(result(*(each.data for each in tensors), *values[n_tensors:]))
        return operation

    for name, details in RESULTS.items():
        own = getattr(autograd, name)
        for module in (autograd, transformer):
            vars(module).update({alias: stand_in(own, *details)
                                 for alias, value in vars(module).items() if value is own})


def stand_in_for_attention() -> None:
    """Give Attention the result that is right where it has one head, and its query is all 0."""
    def forward(self: Any, x: Any) -> Any:
        fading = np.tril(np.exp(np.arange(x.data.shape[1])))
        fading /= fading.sum(axis=1, keepdims=True)
        return _tensor(fading @ x.data @ self.value.data @ self.output.data)

    stand_in_for_autograd()
    import_module("transformer").Attention.forward = forward


def make(kind: Any, *sizes: int) -> Any:
    return kind(*sizes, np.random.default_rng(0))


def set_weights(owner: Any, weights: dict[str, Any]) -> None:
    for name, values in weights.items():
        attrgetter(name)(owner).data = np.array(values, dtype=float)


def set_parameters(model: Any, values: Sequence[Any]) -> None:
    for tensor, value in zip(model.parameters(), values):
        tensor.data = np.array(value, dtype=float)


def set_all_to_zero(model: Any) -> None:
    set_parameters(model, [np.zeros(tensor.data.shape) for tensor in model.parameters()])


def set_random_parameters(model: Any, seed: int) -> None:
    rng = np.random.default_rng(seed)
    set_parameters(model, [rng.uniform(-1, 1, tensor.data.shape) for tensor in model.parameters()])


def forward(layer: Any, x: Any) -> Any:
    return _data(layer.forward(_tensor(x)))


def scores(model: Any, ids: Any) -> Any:
    return _data(model.forward(np.array(ids)))


def loss(model: Any, windows: Any) -> Any:
    return _data(model.loss(np.array(windows)))


def gradients(model: Any, windows: Any) -> list[Any]:
    import_module("autograd").backward(model.loss(np.array(windows)))
    return [None if each.grad is None else np.array(each.grad) for each in model.parameters()]


def chances_after_training(model: Any, windows: Any, n_steps: int) -> Any:
    """Learn these windows, with steps of one length. Return the chance of each one's last id."""
    windows = np.array(windows)
    for _ in range(n_steps):
        for tensor, grad in zip(model.parameters(), gradients(model, windows)):
            if grad is not None:
                tensor.data = tensor.data - 0.1 * grad / (np.linalg.norm(grad) + 1e-8)
    return _shares(scores(model, windows[:, :-1]))[range(len(windows)), -1, windows[:, -1]]


def generated(rows: Any, context_size: int, ids: list[int], *settings: Any, seed: int = 0) -> Any:
    """Call generate on a model whose scores are the row of the sum of the ids that it has read."""
    transformer, table = import_module("transformer"), np.array(rows, dtype=float)

    def forward(ids: Any) -> Any:
        if np.ndim(ids) != 2 or not 0 < np.shape(ids)[1] <= context_size:
            raise ValueError(f"The model takes (batch, length), with a length from 1 to "
                             f"{context_size}, but was given the shape {np.shape(ids)}.")
        return _tensor(table[np.cumsum(ids, axis=1) % len(table)])

    model = transformer.Transformer(table.shape[1], context_size, 2, 1, 1)
    model.forward = forward
    result = transformer.generate(model, ids, *settings, np.random.default_rng(seed))
    return list(map(int, result)) if isinstance(result, list) else result


def generated_sums(size: int, context_size: int, ids: list[int], *settings: Any) -> Any:
    """Call generate on a model that is sure of the sum of the ids that it has read, modulo size."""
    return generated(30 * np.eye(size), context_size, ids, *settings)
