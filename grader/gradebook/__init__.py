"""The record of a term: students, attempts, what staff decided, and the totals that follow."""
