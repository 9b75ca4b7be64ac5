"""Lets code in one process use objects in another. The judge and the sandbox each run one end."""
