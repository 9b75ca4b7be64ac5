"""The years of the Gregorian calendar."""


def is_leap(year: int) -> bool:
    """Say whether 4 divides the year. A year that ends in 00 must be a multiple of 400."""
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
