"""What runs with pytest inside the sandbox, beside the student's code."""
