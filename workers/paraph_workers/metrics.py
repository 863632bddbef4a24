"""Metrics for Prometheus. The counts are kept in Redis, so one endpoint speaks for every worker."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, cast

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError

from paraph.errors import BadSetting, Cause
from paraph.jobs.connection import connect
from paraph.jobs.health import STAGES, find_problems, queues
from paraph.jobs.ledger import COUNTS, Ledger
from paraph.jobs.memory import memory_use
from paraph.jobs.wire import Enrolled, Identified
from paraph.settings import Settings
from paraph.storage.store import open_own_store
from paraph.verdict import Decision

BUCKETS_MS = [2**power for power in range(1, 16)]  # As ledger.lua counts them.


class ServiceMetrics(Collector):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._store = ledger, open_own_store(ledger.settings, ledger.redis)

    def collect(self) -> Iterator[Metric]:
        try:
            found = [*self._queues(), *self._counts()]
        except RedisError:
            found = []
        yield GaugeMetricFamily("paraph_redis_up", "Whether Redis answers.", bool(found))
        yield from found

    def _queues(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("paraph_queue_depth", "Entries of a stream, or jobs at a stage.", labels=["queue"])
        age = GaugeMetricFamily("paraph_queue_oldest_seconds", "Age of the oldest of them.", labels=["queue"])
        for queue in queues(self._ledger):
            depth.add_metric([queue.name], queue.depth)
            age.add_metric([queue.name], queue.oldest_s or 0)
        used, limit = memory_use(self._ledger.redis)
        yield from (depth, age)
        yield GaugeMetricFamily("paraph_redis_memory_used_bytes", "Memory that Redis uses.", used)
        yield GaugeMetricFamily("paraph_redis_memory_limit_bytes", "Its maxmemory, or else the machine's.", limit)
        healthy = not find_problems(self._ledger, self._store)
        yield GaugeMetricFamily("paraph_healthy", "Whether `paraph health` passes.", healthy)

    def _counts(self) -> Iterator[Metric]:
        stored = cast(dict[bytes, bytes], self._ledger.redis.hgetall(COUNTS))
        counts = {name.decode(): int(value) for name, value in stored.items()}
        outcomes = [*Decision, Identified.KIND, Enrolled.KIND]
        families: list[tuple[Any, str, str, str, str, list[str]]] = [
            (CounterMetricFamily, "paraph_decisions", "Jobs finished.", "decision", "finished", outcomes),
            (CounterMetricFamily, "paraph_deaths", "Dead letters made.", "cause", "died", [*Cause]),
            (GaugeMetricFamily, "paraph_dead_letters", "Dead letters waiting.", "cause", "dead", [*Cause]),
            (
                CounterMetricFamily,
                "paraph_lapsed_leases",
                "Stages whose worker was lost.",
                "stage",
                "lapsed",
                [*STAGES],
            ),
        ]
        for kind, name, description, label, prefix, values in families:
            family = kind(name, description, labels=[label])
            for value in values:
                family.add_metric([str(value)], counts.get(f"{prefix}:{value}", 0))
            yield family

        times = HistogramMetricFamily("paraph_stage_seconds", "From claiming a stage to ending it.", labels=["stage"])
        for stage in STAGES:
            within = accumulate(counts.get(f"stage:{stage}:{bound}", 0) for bound in BUCKETS_MS)
            total = sum(count for name, count in counts.items() if name.startswith(f"stage:{stage}:"))
            buckets = [*zip((str(bound / 1000) for bound in BUCKETS_MS), within, strict=True), ("+Inf", total)]
            times.add_metric([stage], buckets, counts.get(f"stage_ms:{stage}", 0) / 1000)
        yield times


def metrics_of(ledger: Ledger) -> CollectorRegistry:
    (registry := CollectorRegistry()).register(ServiceMetrics(ledger))
    return registry


def serve_metrics(settings: Settings, address: str) -> None:
    """In a thread, for as long as the process runs."""
    host, _, port = address.rpartition(":")
    try:
        start_http_server(int(port), host or "127.0.0.1", metrics_of(Ledger(connect(settings), settings)))
    except (OSError, ValueError, OverflowError) as error:
        raise BadSetting(f"cannot serve metrics at {address}: {error}; give a free port, such as 9464") from None
