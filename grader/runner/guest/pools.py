"""Lets checks and notebooks use multiprocessing, although they have no /dev/shm and no sockets."""
import sys

from grader import private_names


def allow_pools() -> None:
    if sys.platform == "linux":
        private_names.keep_semaphores_in_memory()
        private_names.start_processes_by_fork()
