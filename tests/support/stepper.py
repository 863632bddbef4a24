from paraph.accounts.registry import Registry
from paraph.jobs.client import Client
from paraph.jobs.ledger import DUE, Wake
from paraph.jobs.stages import Stages
from paraph.jobs.wire import ENROLMENTS, JOBS, Stage
from paraph_workers.attempts import attempt


class Stepper(Client):
    """A client that does the service's work itself whenever it waits."""

    def __init__(self, settings):
        super().__init__(settings)
        self.stages = Stages(settings, self.ledger.redis)
        self.registry = Registry(self.store, self.ledger.redis)

    def run(self, job_id, until=None):
        for stream in (JOBS, ENROLMENTS):
            for entry, raw in self.ledger.redis.xrange(stream):
                self.ledger.admit(stream, entry.decode(), {key.decode(): value.decode() for key, value in raw.items()})
        wake = Wake(job_id, Stage(self.ledger.standing(job_id).stage), False)
        while wake and wake.stage is not until:
            wake = attempt(job_id, wake.stage, self.ledger, self.stages)

    def end_pause(self, job_id):
        assert self.ledger.standing(job_id).state == "waiting"
        self.ledger.redis.zadd(DUE, {job_id: 0})
        self.ledger.sweep()

    def _wait(self, job_id, timeout, kind):
        self.run(job_id)
        return super()._wait(job_id, 0, kind)
