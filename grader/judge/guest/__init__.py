"""What the judge has done in the sandbox, besides the checks' own calls."""
