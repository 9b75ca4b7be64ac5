"""Right code, with many of the things that a first course teaches."""
import abc
import asyncio
import collections
import dataclasses
import datetime
import enum
import json
import logging
import os
import random
import sys
import time
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

STOCK = {"pen": 3}
VAT = 20
made = 0


class ShopError(Exception):
    pass


class SoldOutError(ShopError, LookupError):
    def __init__(self, item):
        super().__init__(f"no more {item}")
        self.item = item


class Size(enum.Enum):
    SMALL = 1
    LARGE = 2


class Rank(enum.IntEnum):
    LOW = 1


class Point(NamedTuple):
    x: int
    y: int


@dataclasses.dataclass(frozen=True, order=True)
class Item:
    name: str
    price: int = 1


class Discount(abc.ABC):
    def __init__(self):
        self.uses = 0

    @abc.abstractmethod
    def rate(self):
        """Return the share taken off."""

    def apply(self, price):
        self.uses += 1
        return price * (1 - self.rate())


class Queue(list):
    def first(self):
        return self[0]


class Basket:
    """Holds items."""

    def __init__(self, items=None):
        global made
        made += 1
        self.items = [] if items is None else items
        self.is_open = False

    def add(self, item):
        self.items.append(item)
        return self

    @property
    def total(self):
        return sum(item.price for item in self.items)

    @staticmethod
    def currency():
        return "EUR"

    def label(self):
        return f"{self.total} {self.currency()}"

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        yield from self.items

    def __getitem__(self, index):
        return self.items[index]

    def __contains__(self, name):
        return any(item.name == name for item in self.items)

    def __add__(self, other):
        return Basket(self.items + other.items)

    def __rmul__(self, times):
        return Basket(self.items * times)

    def __eq__(self, other):
        return self.items == other.items

    def __enter__(self):
        self.is_open = True
        return self

    def __exit__(self, kind, error, traceback):
        self.is_open = False
        return kind is KeyError

    def __str__(self):
        return f"{len(self)} items"


class Tag:
    def __init__(self, text):
        self.text = text

    def __hash__(self):
        return hash(self.text)


def sell(name):
    if not STOCK.get(name):
        raise SoldOutError(name)
    STOCK[name] -= 1


def same(value):
    return value


def values():
    return [datetime.date(2027, 1, 2), Decimal("1.10"), Fraction(1, 3), Path("a/b"), 10 ** 5000,
            collections.Counter("aab"), collections.deque([1]), range(3), 1j, b"x", "\udc80"]


def ring():
    node = {"name": "a"}
    node["next"] = node
    return node


def sort_in_place(items, key=None):
    items.sort(key=key)
    return items


def counted(function):
    def wrapper(*args):
        wrapper.calls += 1
        return function(*args)
    wrapper.calls = 0
    return wrapper


def pay(gateway, amount):
    with gateway.session() as session:
        return session.charge(amount, currency="EUR").receipt


def greet():
    print(f"Hello, {input('Name: ')}")
    print("done", file=sys.stderr)


def lottery():
    return random.randint(1, 1000)


def stamp():
    return time.time()


def mode():
    return os.environ.get("SHOP_MODE", "live")


def load(path):
    with open(path) as file:
        return json.load(file)


def save(path, data):
    Path(path).write_text(json.dumps(data))
    return str(path)


def old():
    warnings.warn("use sell", DeprecationWarning)
    logging.getLogger("shop").info("old was called")


def leave():
    sys.exit(3)


async def fetch(name):
    await asyncio.sleep(0)
    return name.upper()


if __name__ == "__main__":
    sys.runs = getattr(sys, "runs", 0) + 1
    print(sys.runs, sys.argv[1:], sum(map(int, sys.stdin)))
