"""Lets checks and notebooks use multiprocessing, although they have no /dev/shm and no sockets."""
import multiprocessing
import sys

from grader import private_names


def allow_pools() -> None:
    if sys.platform == "linux":
        private_names.keep_semaphores_in_memory()
        if multiprocessing.get_all_start_methods()[0] != "fork":  # A fork server needs a socket.
            multiprocessing.set_start_method("fork")
