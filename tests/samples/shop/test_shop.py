"""Ordinary tests. They must give the same verdicts under plain pytest and as official checks."""
import asyncio
import collections.abc
import copy
import dataclasses
import datetime
import enum
import inspect
import io
import json
import logging
import random
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from unittest import mock

import pytest
import shop
from hypothesis import given
from hypothesis import strategies as st
from shop import STOCK, VAT, Basket, Discount, Item, ShopError, Size, SoldOutError

PEN = Item("pen", 2)


class Half(Discount):
    def __init__(self):
        super().__init__()
        self.name = "half"

    def rate(self):
        return 0.5


def test_attributes(basket):
    """Attributes are read and written."""
    assert basket.total == 2 and not basket.is_open and VAT == 20
    basket.note = "gift"
    assert vars(basket)["note"] == "gift" and not hasattr(basket, "nothing")
    del basket.note
    with pytest.raises(AttributeError):
        basket.total = 5


def test_operators(basket):
    assert len(basket + basket) == len(2 * basket) == 2
    assert list(basket) == [PEN] and basket[0] == PEN and "pen" in basket and "ink" not in basket
    assert basket and not Basket() and str(basket) == f"{basket}" == "1 items"
    assert sorted([Item("b"), Item("a")]) == [Item("a"), Item("b")] and PEN != Item("pen")
    assert {PEN, Item("pen", 2)} == {PEN} and hash(shop.Tag("a")) == hash("a")
    assert eval(repr(PEN)) == PEN


def test_types(basket):
    assert type(basket) is Basket and basket.__class__.__name__ == "Basket"
    assert isinstance(basket, collections.abc.Sized) and not callable(basket)
    assert not isinstance(PEN, (Basket, collections.abc.Iterable))
    assert inspect.isgenerator(iter(basket)) and inspect.isclass(Basket)
    assert list(inspect.signature(shop.pay).parameters) == ["gateway", "amount"]
    assert Basket.__doc__ == "Holds items." and dataclasses.is_dataclass(Item)


def test_identity(basket):
    assert basket.add(PEN) is basket and basket[-1] is PEN
    twin = copy.deepcopy(basket)
    assert twin == basket and twin is not basket


def test_with(basket):
    with basket as opened:
        assert opened.is_open
        raise KeyError
    assert not basket.is_open


def test_enums():
    assert issubclass(Size, enum.Enum) and [size.name for size in Size] == ["SMALL", "LARGE"]
    assert Size(2) is Size["LARGE"] is Size.LARGE and shop.Rank.LOW + 1 == 2 == shop.Rank.LOW * 2


@pytest.mark.parametrize("size", list(Size))
def test_cases_from_the_students_code(size):
    assert size.value in (1, 2)


@pytest.mark.parametrize("size, value", [(Size.SMALL, 1), (Size.LARGE, 2)])
def test_cases_with_the_students_objects(size, value):
    assert size.value == value


def test_classes_that_extend_plain_data():
    point, queue = shop.Point(1, 2), shop.Queue([1, 2])
    assert point == (1, 2) and point.y == 2 and isinstance(point, tuple)
    queue.append(3)
    assert queue == [1, 2, 3] and queue.first() == 1 and isinstance(queue, list)


def test_plain_data():
    expected = [datetime.date(2027, 1, 2), Decimal("1.10"), Fraction(1, 3), Path("a/b"), 10 ** 5000,
                collections.Counter("aab"), collections.deque([1]), range(3), 1j, b"x", "\udc80"]
    assert shop.values() == shop.same(copy.deepcopy(expected)) == expected
    assert list(map(type, shop.values())) == list(map(type, expected))
    assert shop.same(int) is int
    ring = shop.ring()
    assert ring["next"] is ring


def test_changes_in_place():
    rows = [[2], [1]]
    first = rows[0]
    assert shop.sort_in_place(rows, key=lambda row: row[0]) is rows
    assert rows == [[1], [2]] and rows[1] is first


def test_shared_lists():
    items = []
    basket = Basket(items)
    basket.add(PEN)
    assert items == [PEN]
    items.append(PEN)
    basket.items.append(PEN)
    assert len(basket) == 3


def test_module_data(monkeypatch):
    monkeypatch.setitem(STOCK, "ink", 1)
    shop.sell("ink")
    assert STOCK == {"pen": 3, "ink": 0}


def test_exceptions():
    with pytest.raises(ShopError, match="no more ink") as caught:
        shop.sell("ink")
    assert type(caught.value) is SoldOutError and isinstance(caught.value, LookupError)
    assert (caught.value.item, caught.value.args) == ("ink", ("no more ink",))
    with pytest.raises(dataclasses.FrozenInstanceError):
        PEN.price = 0
    with pytest.raises(FileNotFoundError) as missing:
        shop.load("absent.json")
    assert (missing.value.errno, missing.value.filename) == (2, "absent.json")
    with pytest.raises(SystemExit) as ended:
        shop.leave()
    assert ended.value.code == 3


def test_a_subclass():
    half = Half()
    assert half.apply(10) == 5 and (half.uses, half.name) == (1, "half")
    assert isinstance(half, Discount)
    with pytest.raises(TypeError):
        Discount()


def test_a_decorator():
    double = shop.counted(lambda n: 2 * n)
    assert (double(2), double.calls) == (4, 1)


def test_a_mock():
    gateway = mock.MagicMock()
    session = gateway.session.return_value.__enter__.return_value
    session.charge.return_value.receipt = 7
    assert shop.pay(gateway, 5) == 7
    session.charge.assert_called_once_with(5, currency="EUR")
    session.charge.side_effect = SoldOutError("credit")
    gateway.session.return_value.__exit__.return_value = False
    with pytest.raises(SoldOutError):
        shop.pay(gateway, 5)


def test_patches_of_the_students_names(basket, monkeypatch):
    with mock.patch.object(Basket, "currency", return_value="GBP"):
        assert basket.label() == "2 GBP"
    with monkeypatch.context() as patch:
        patch.setattr(Basket, "currency", lambda self: f"x{len(self)}")
        assert basket.label() == "2 x1"
    assert basket.label() == "2 EUR"
    with mock.patch("shop.random.randint", return_value=0):
        assert shop.lottery() == 0
    with mock.patch("shop.lottery", autospec=True, return_value=-1):
        assert shop.lottery() == -1
    assert shop.lottery() > 0


def test_input_and_output(capsys, monkeypatch):
    with mock.patch("builtins.input", side_effect=["A"]) as typed:
        shop.greet()
    typed.assert_called_once_with("Name: ")
    assert capsys.readouterr() == ("Hello, A\n", "done\n")
    monkeypatch.setattr("sys.stdin", io.StringIO("B\n"))
    shop.greet()
    assert capsys.readouterr().out == "Name: Hello, B\n"


def test_patches_of_libraries(monkeypatch):
    with mock.patch("builtins.open", mock.mock_open(read_data="[1]")):
        assert shop.load("anything") == [1]
    with mock.patch("time.time", return_value=5):
        assert shop.stamp() == 5
    monkeypatch.setattr(random, "randint", lambda low, high: high)
    monkeypatch.setenv("SHOP_MODE", "test")
    assert (shop.lottery(), shop.mode()) == (1000, "test") and shop.stamp() > 5


def test_patches_are_undone_and_seeds_reach_the_code():
    assert shop.mode() == "live"
    random.seed(4)
    assert shop.lottery() == random.Random(4).randint(1, 1000)


def test_files(tmp_path, monkeypatch):
    assert shop.load(Path(__file__).with_name("prices.json")) == {"pen": 2}
    (tmp_path / "in.json").write_text("{")
    with pytest.raises(json.JSONDecodeError):
        shop.load(tmp_path / "in.json")
    monkeypatch.chdir(tmp_path)
    assert Path(shop.save("out.json", [1])).read_text() == "[1]"


def test_warnings_and_logs(caplog):
    with pytest.warns(DeprecationWarning, match="use sell"), caplog.at_level(logging.INFO):
        shop.old()
    assert caplog.messages == ["old was called"]


def test_threads_and_coroutines():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shop.same, range(50))) == list(range(50))
    assert asyncio.run(shop.fetch("a")) == "A"


def test_a_program():
    for _ in range(2):
        run = subprocess.run([sys.executable, shop.__file__, "x"], input="1\n2\n", text=True,
                             capture_output=True, check=True)
        assert run.stdout == "1 ['x'] 3\n"


def test_a_shared_fixture_is_filled(shared_basket):
    assert len(shared_basket.add(PEN)) == 1


def test_a_shared_fixture_stays_filled(shared_basket):
    assert len(shared_basket) == 1 and shop.made > 1


@given(st.lists(st.integers(0, 9), max_size=4))
def test_a_property(prices):
    assert Basket([Item("x", price) for price in prices]).total == sum(prices)


def test_a_dataclass_describes_itself():
    assert dataclasses.asdict(dataclasses.replace(PEN, price=5)) == {"name": "pen", "price": 5}
    assert [field.default for field in dataclasses.fields(Item)] == [dataclasses.MISSING, 1]
    assert list(inspect.signature(Item).parameters) == ["name", "price"]


def test_a_generic_class_and_deep_data():
    nested = []
    for _ in range(100):
        nested = [nested]
    assert shop.Queue[list]([nested]).first() == nested


@pytest.mark.skip(reason="extra credit")
def test_skipped():
    assert shop.bonus()


def test_skips_itself():
    pytest.skip("for another system")


class BasketTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.empty = Basket()

    def setUp(self):
        self.basket = Basket([PEN])

    def test_totals(self):
        for basket, total in ((self.empty, 0), (self.basket, 2)):
            with self.subTest(total=total):
                self.assertEqual(total, basket.total)

    def test_raises(self):
        with self.assertRaisesRegex(SoldOutError, "ink"):
            shop.sell("ink")
