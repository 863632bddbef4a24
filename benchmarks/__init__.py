"""Run each as `python -m benchmarks.NAME [FOLDER]`."""

from paraph_workers.threads import use_one_thread

use_one_thread()
