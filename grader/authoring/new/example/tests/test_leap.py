from leap import is_leap


def test_every_fourth_year_is_a_leap_year():
    assert is_leap(2024) is True


def test_other_years_are_not():
    assert is_leap(2023) is False
