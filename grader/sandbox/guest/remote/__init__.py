"""Lets the judge use the student's objects: what both ends share, and the sandbox's end."""
