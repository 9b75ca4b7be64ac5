"""Runs in the inspector's sandbox, the only place where a student's source is parsed."""
