"""Runs a notebook's cells in a sandbox, with the instructor's tests among them."""
