"""Mends style faults in a student's files, and never changes what the code does."""
