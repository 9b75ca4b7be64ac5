import pytest

from leap import is_leap


@pytest.mark.parametrize("year, expected", [(1900, False), (2000, True)], ids=["first", "second"])
def test_centuries(year, expected):
    """A year that ends in 00 follows its own rule."""
    assert is_leap(year) is expected
