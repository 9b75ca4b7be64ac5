"""A part's official checks: which way each file runs, and running them all on a submission."""
