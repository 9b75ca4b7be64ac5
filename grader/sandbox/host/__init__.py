"""The trusted side: starts, limits and questions confined processes."""
