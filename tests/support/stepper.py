from msgspec.structs import replace

from paraph.bank.accounts.amending import Amender
from paraph.client import Client
from paraph.jobs.backend import Backend
from paraph.jobs.connection import read_entries
from paraph.jobs.evidence.archiver import Archiver
from paraph.jobs.ledger import DUE, Wake
from paraph.jobs.stages.resources import StageResources
from paraph.jobs.wire import ENROLMENTS, JOBS, URGENT_JOBS, Stage
from paraph_workers.attempts import attempt


class Stepper(Backend, Client):
    """A client and its backend in one, which does the service's work itself whenever it waits."""

    def __init__(self, settings):
        super().__init__(settings)
        self.backend = self
        self.redis = self.ledger.redis
        self.archiver = Archiver(self.store, self.ledger)
        self.new_worker()

    def new_worker(self, **changes):
        self.resources = StageResources(replace(self.settings, **changes), self.redis)
        self.registry = self.resources.registry

    def run(self, job_id, until=None):
        for stream in (URGENT_JOBS, JOBS, ENROLMENTS):
            for entry, fields in read_entries(self.redis, stream):
                self.ledger.admit(stream, entry, fields)
        wake = (stage := self.ledger.status(job_id).stage) and Wake(job_id, Stage(stage), False)
        while wake and wake.stage is not until:
            wake = attempt(job_id, wake.stage, self.ledger, self.resources)

    def end_pause(self, job_id):
        assert self.ledger.status(job_id).state == "waiting"
        self.redis.zadd(DUE, {job_id: 0})
        self.ledger.sweep()

    def outcome(self, job_id, timeout, kind):
        self.run(job_id)
        return super().outcome(job_id, 0, kind)

    def check(self, account, image, amount=None, **details):
        return self.wait(self.submit(account, image, amount, **details))

    def lose_redis(self):
        """Some time after the last job, so that the archiver has run."""
        self.archiver.step()
        self.redis.flushall()

    def amend(self, account, first_day=None):
        return Amender(self.registry, account, "tester", first_day)

    def references(self, account, signer="holder"):
        return self.registry.references(self.registry.signer(account, signer).person)
