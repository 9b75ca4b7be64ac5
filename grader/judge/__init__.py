"""Runs checks apart from the student's code, of which it never loads anything."""
