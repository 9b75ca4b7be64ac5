"""Code that runs inside the sandbox. It holds no check, expected value or solution."""
