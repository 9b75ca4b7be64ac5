"""What part h's checks share: random arrays, and comparing results and gradients."""
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.judge.asserts import MismatchError
from grader.judge.checks import observe, submission_random

# Far above float32's rounding, and far below what a wrong formula changes.
TOLERANCE = 5e-4


def random_arrays(*shapes: tuple[int, ...]) -> list[np.ndarray]:
    """Return arrays that depend on the submission. No entry is near 0, where relu has a corner."""
    rng = np.random.default_rng(submission_random().getrandbits(32))
    return [np.array(rng.uniform(0.2, 1.5, shape).round(1) * rng.choice([-1, 1], shape))
            for shape in shapes]


def is_close(actual: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    return actual is not None and np.shape(actual) == np.shape(expected) and np.allclose(
        actual, expected, rtol=tolerance, atol=tolerance)


def assert_close(actual: Any, expected: Any) -> None:
    """Assert the same shape and, but for rounding, the same numbers."""
    if not is_close(actual, expected):
        raise MismatchError(None if actual is None else rounded(actual), rounded(expected))


def rounded(values: Any) -> Any:
    return np.asarray(values, dtype=float).round(4).tolist()


def assert_keeps_type(name: str, operation: Any, shapes: Sequence[Any], *others: Any) -> None:
    """Assert that an operation and its rule answer float32 with float32."""
    result, gradients = observe.types_from_float32(operation, shapes, *others)
    # The loss is excused: before NumPy 2, a single float32 divided by an int was a float64.
    assert result == "float32" or name == "cross_entropy", f"Given float32, {name} gives {result}."
    for gradient in gradients:
        assert gradient == "float32", f"Given float32, the rule of {name} gives {gradient}."


def assert_rule(name: str, operation: Any, arrays: Sequence[Any], *others: Any) -> None:
    """Compare an operation's rule with finite differences. backward plays no part."""
    seen = observe.rule_of(operation, arrays, *others)
    assert seen["has_inputs"], f"The result of {name} must list its tensors, in order, as inputs."
    assert seen["gradients"] is not None and len(seen["gradients"]) == len(arrays), (
        f"The rule of {name} must return a list, with one gradient for each input.")
    assert seen["is_unchanged"], f"{name} or its rule changed an array that others still need."
    for which, gradient, slope in zip(("first", "second"), seen["gradients"], seen["slopes"]):
        wrong = f"The gradient of {name} is wrong for its {which} input."
        assert np.shape(gradient) == slope.shape, (
            f"{wrong}\nIts shape is {np.shape(gradient)}, but that input's is {slope.shape}.")
        assert is_close(gradient, slope, 5e-3), (
            f"{wrong}\nGiven the gradient  {rounded(seen['grad'])}\n"
            f"the rule returns    {rounded(gradient)}\nbut nudging shows   {rounded(slope)}")
