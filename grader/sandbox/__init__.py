"""Confined processes: host/ starts and questions them, and guest/ runs inside."""
