"""Converts what earlier releases wrote, one module for each. Only opening.py calls them."""
