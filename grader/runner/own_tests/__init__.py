"""The student's own tests: their results, their coverage and their strength."""
