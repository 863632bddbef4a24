"""`python -m benchmarks` times the product. The modules with a `main` are longer runs of their own."""

from paraph_workers.threads import use_one_thread

use_one_thread()
