"""Proves that a course is sound, for an instructor who has edited it."""
