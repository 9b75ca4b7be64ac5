"""Makes a course and proves it sound: `slm new`, notebooks as sources, and `slm verify`."""
