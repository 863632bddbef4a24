"""Send jobs through separate workers while breaking everything around them, and count what came of each."""

import json
import os
import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from paraph.client import Client
from paraph.jobs.connection import entry_ms, read_entries
from paraph.jobs.ledger import OUTBOX
from paraph.jobs.reconciling import Batch
from paraph.jobs.wire import DEAD, JOBS, RESULTS
from paraph.lab.synthetic.samples import SampleSigner
from paraph.settings import Settings
from paraph_workers.embedded_redis import EmbeddedRedis
from paraph_workers.runner import running
from tests.faults.havoc import FAULTS, Havoc
from tests.faults.proxy import proxy_to
from tests.faults.sabotaged import POISON
from tests.support.servers import BUCKET, SEPARATE_WORKERS, eventually

DEFAULTS = Settings()
SECOND_MATCHER = ("worker", "--queues", "match", "--concurrency", "1")
BAD_SHARE, REPEATED_SHARE, BACKLOG = 0.02, 0.05, 300


@dataclass(frozen=True)
class FaultPlan:
    jobs: int = 10_000
    seed: int = 1
    accounts: int = 20
    poisoned: int = 3
    faults: list = field(default_factory=lambda: FAULTS * 3)
    outage_s: float = 10
    stage_limit_s: float = DEFAULTS.stage_limit_s
    give_up_after_s: float = 120  # with nothing ending
    breaks: str = ""


@dataclass
class Tally:
    results: int
    dead_letters: dict
    lost: int
    answered_twice: int
    good_jobs_dead: int
    bad_jobs_misjudged: int
    scores_changed: int
    not_archived: int
    faults: dict
    recoveries_s: list  # of jobs whose worker was killed
    recoveries_across_outage_s: list  # the same, where Redis or the store was also down meanwhile
    seconds: float

    @property
    def broken_promises(self):
        names = ("lost", "answered_twice", "good_jobs_dead", "bad_jobs_misjudged", "scores_changed", "not_archived")
        return {name: count for name in names if (count := getattr(self, name))}


def fault_run(plan, endpoint, home):
    """`endpoint` is an S3 server that has the bucket. This process's AWS settings must already point at it."""
    with ExitStack() as stack:
        server = stack.enter_context(EmbeddedRedis(Settings(home=home)).running())
        proxy = stack.enter_context(proxy_to(endpoint))
        given = {
            "redis_url": server.url,
            "store_url": f"s3://{BUCKET}/{home.name}",
            "stage_limit_s": plan.stage_limit_s,
        }
        environment = os.environ | {f"PARAPH_{name.upper()}": str(value) for name, value in given.items()}
        environment |= {"AWS_ENDPOINT_URL": proxy.url, "BREAK_LEDGER": plan.breaks}
        environment["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")])
        log = stack.enter_context((home / "log").open("wb"))
        commands = [*SEPARATE_WORKERS, SECOND_MATCHER]
        runner = stack.enter_context(running(commands, environment, log, module="tests.faults.sabotaged"))
        client, rng = Client(Settings(**given)), random.Random(plan.seed)
        havoc = Havoc(runner, server, client.backend.ledger, proxy, rng, plan.outage_s)
        stack.callback(havoc.mend, everything=True)

        jobs, expected = _make_jobs(plan, client, rng)
        start = time.monotonic()
        _drive(plan, jobs, client, havoc, rng)
        return _tally(expected, client, havoc, time.monotonic() - start)


def _make_jobs(plan, client, rng):
    """The jobs, and for each its score in an undisturbed run or else its cause of death."""
    good = []
    for number in range(plan.accounts):
        person, account = SampleSigner(1000 * plan.seed + number), f"account-{number}"
        client.enrol(account, [person.genuine() for _ in range(5)], timeout=180)
        images = [*(person.genuine() for _ in range(6)), person.forged(), person.cheque_file(person.pixels())]
        good += [client.submit(account, image) for image in images]
    cases = [
        ({name: result.job[name] for name in ("account", "image")}, result.score) for result in map(client.wait, good)
    ]

    def stored(name, data):
        if data:
            client.backend.store.put(name, data)
        return {"account": "account-0", "image": client.backend.store.url(name)}

    bad = cycle(
        [
            (stored("text", b"not an image"), "unreadable_image"),
            (stored("absent", None), "missing_image"),
            (cases[0][0] | {"account": "nobody"}, "unknown_account"),
            (cases[0][0] | {"amount": "12.50"}, "malformed_job"),
        ]
    )
    chosen = [next(bad) if rng.random() < BAD_SHARE else rng.choice(cases) for _ in range(plan.jobs)]
    for place in rng.sample(range(plan.jobs // 4), plan.poisoned):
        chosen[place] = stored("poison", POISON), "crashed"
    jobs = [{"job_id": f"job-{number}", "batch": "storm", **fields} for number, (fields, _) in enumerate(chosen)]
    return jobs, {job["job_id"]: outcome for job, (_, outcome) in zip(jobs, chosen, strict=True)}


def _drive(plan, jobs, client, havoc, rng):
    """Faults are spread by the count of jobs that have ended, so that each meets a service at work."""
    redis, faults = client.backend.ledger.redis, rng.sample(plan.faults, len(plan.faults))
    before, unsent = redis.xlen(RESULTS), jobs[::-1]
    ended, moved_at, struck = 0, time.monotonic(), 0
    while time.monotonic() - moved_at < plan.give_up_after_s:
        for _ in range(min(len(unsent), BACKLOG - redis.xlen(JOBS))):
            redis.xadd(JOBS, unsent.pop())
            if rng.random() < REPEATED_SHARE:
                redis.xadd(JOBS, jobs[rng.randrange(len(jobs) - len(unsent))])
                havoc.counts["jobs submitted again"] += 1
        if (now_ended := redis.xlen(RESULTS) - before + redis.xlen(DEAD)) > ended:
            ended, moved_at = now_ended, time.monotonic()
        if struck < len(faults) and ended >= (struck + 1) * len(jobs) / (len(faults) + 2):
            havoc.strike(faults[struck])
            struck += 1
        elif not (unsent or redis.xlen(JOBS) or client.backend.ledger.in_flight()):
            break
        havoc.mend()
        time.sleep(0.05)
    havoc.mend(everything=True)
    for job in rng.sample(jobs, 5):
        redis.xadd(JOBS, job)
    eventually(lambda: not redis.xlen(JOBS))
    time.sleep(1)  # A worker that has just thawed gets its chance to answer again.
    eventually(lambda: not redis.xlen(OUTBOX))


def _tally(expected, client, havoc, seconds):
    results, letters = (
        [
            json.loads(fields["json"]) | {"at": entry_ms(entry_id) / 1000}
            for entry_id, fields in read_entries(client.backend.ledger.redis, stream)
            if fields["job_id"] in expected
        ]
        for stream in (RESULTS, DEAD)
    )
    endings, answered = (
        Counter(each["job_id"] for each in results + letters),
        {each["job_id"]: each for each in results},
    )
    spans = [(killed, answered[job_id]["at"]) for job_id, killed in havoc.orphans if job_id in answered]
    across = [span for span in spans if any(start < span[1] and end > span[0] for start, end in havoc.outages)]
    archived = {
        item.job_id
        for item in Batch(client.backend, "storm").reconcile().items
        if item.state not in ("pending", "missing")
    }
    bad = {job_id for job_id, outcome in expected.items() if isinstance(outcome, str)}
    return Tally(
        results=len(results),
        dead_letters=dict(Counter(each["cause"] for each in letters)),
        lost=len(expected.keys() - endings.keys()),
        answered_twice=sum(count > 1 for count in endings.values()),
        good_jobs_dead=sum(each["job_id"] not in bad for each in letters),
        bad_jobs_misjudged=len(
            (bad & endings.keys()) - {e["job_id"] for e in letters if e["cause"] == expected[e["job_id"]]}
        ),
        scores_changed=sum(each["score"] != expected[each["job_id"]] for each in results),
        not_archived=len(endings.keys() - archived),
        faults=dict(havoc.counts),
        recoveries_s=[round(end - start, 1) for start, end in spans if (start, end) not in across],
        recoveries_across_outage_s=[round(end - start, 1) for start, end in across],
        seconds=round(seconds),
    )
