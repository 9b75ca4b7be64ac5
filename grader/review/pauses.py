"""Lets the writing of files stop between small steps, when a marker is waiting."""
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

GiveWay = Callable[[], None]  # Raises, if the writing is to stop.
Item = TypeVar("Item")


def never() -> None:
    """Give way to nobody."""


def in_steps(items: Iterable[Item], give_way: GiveWay) -> Iterator[Item]:
    for item in items:
        give_way()
        yield item
