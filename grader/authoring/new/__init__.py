"""Makes a course of a solution and its tests."""
