"""Keeps the last result of each stage, so that a save grades again only what it has changed."""
from collections.abc import Callable, Hashable
from copy import deepcopy
from typing import Any, TypeVar

Result = TypeVar("Result")


class LastResults:
    def __init__(self, is_on: bool) -> None:
        self._is_on = is_on
        self._kept: dict[Hashable, tuple[Any, Any]] = {}

    def call(self, stage: Callable[..., Result], part_id: str, *inputs: Any,
             **options: Any) -> Result:
        """Run a stage on a part, unless its inputs are as last time. Options are not compared."""
        if not self._is_on:
            return stage(part_id, *inputs, **options)
        last = self._kept.get((stage, part_id))
        if not last or last[0] != inputs:
            last = self._kept[stage, part_id] = inputs, stage(part_id, *inputs, **options)
        result: Result = deepcopy(last[1])  # Scoring changes what it is given.
        return result
