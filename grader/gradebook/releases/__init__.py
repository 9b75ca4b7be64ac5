"""Converts what earlier releases wrote, as it is opened. One module per release."""
