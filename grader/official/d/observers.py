"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
from collections import Counter
from collections.abc import Callable
from typing import Any


def sentences(generate: Callable[..., Any], counts: dict[Any, int], n: int, times: int) -> Any:
    counter = Counter(counts)
    return tuple(generate(counter, n) for _ in range(times))
