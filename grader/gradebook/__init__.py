"""The results folder: stored results, marks and penalties."""
