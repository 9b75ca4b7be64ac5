"""pytest in the sandbox: for checks that run beside the code, and for students' own tests."""
