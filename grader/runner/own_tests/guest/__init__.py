"""The test runner, which runs inside the sandbox beside the student's code."""
