import pytest
from shop import Basket, Item


@pytest.fixture
def basket():
    return Basket([Item("pen", 2)])


@pytest.fixture(scope="module")
def shared_basket():
    return Basket()
