"""Keep a worker process from taking the other workers' cores."""

from functools import cache


@cache
def limit_threads() -> None:
    """Make the numerical libraries use one thread, for the rest of this process."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)  # which the network obeys too
    threadpool_limits(1)
