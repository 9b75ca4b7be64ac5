"""Grades many submissions at once, on local workers or a Dask cluster."""
