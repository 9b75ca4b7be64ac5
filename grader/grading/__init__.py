"""Grades one submission: once, on every save, or by one check alone."""
