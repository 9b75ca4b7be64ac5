"""Lets the judge use the student's objects: plain data and proxies, at both ends of the pipe."""
