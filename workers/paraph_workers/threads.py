"""One thread per process. Paraph scales by processes, and thread pools hang in a forked child."""

import os

_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def use_one_thread() -> None:
    """Call before NumPy or OpenCV is imported."""
    os.environ.update(dict.fromkeys(_POOLS, "1"))
