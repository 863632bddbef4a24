"""The faults. Each is a method, and ends only processes that the run itself started."""

import time
from collections import Counter
from contextlib import suppress

import psutil

from paraph.jobs.wire import Stage

FAULTS = [
    "kill_worker",
    "kill_child",
    "kill_intake",
    "kill_sweeper",
    "freeze_worker",
    "restart_redis",
    "delete_messages",
    "repeat_messages",
    "store_refuses",
    "store_hangs",
]


class Havoc:
    def __init__(self, runner, redis_server, ledger, proxy, rng, outage_s):
        self._runner, self._server, self._ledger, self._proxy = runner, redis_server, ledger, proxy
        self._rng, self._outage_s, self._undo = rng, outage_s, []
        self.counts = Counter()
        self.orphans = []  # (job id, when its worker was killed)
        self.outages = []  # (from, to)

    def strike(self, fault):
        getattr(self, fault)()
        self.counts[fault] += 1

    def mend(self, everything=False):
        due = [each for each in self._undo if everything or each[0] <= time.time()]
        self._undo = [each for each in self._undo if each not in due]
        for _, undo in due:
            undo()
        self._runner.restart_fallen()

    def kill_worker(self):
        self._kill_at_work(lambda worker: [*worker.children(), worker])

    def kill_child(self):
        self._kill_at_work(lambda worker: worker.children())

    def kill_intake(self):
        self._runner.children["intake",].kill()

    def kill_sweeper(self):
        self._runner.children["sweeper",].kill()

    def freeze_worker(self):
        """A matcher, since there are two, and the other must finish what this one wakes up still holding."""
        frozen = [worker := psutil.Process(self._workers(Stage.MATCH)[0].pid), *worker.children()]
        _each(frozen, psutil.Process.suspend)
        self._later(1.2 * self._ledger.settings.stage_limit_s + 2, lambda: _each(frozen, psutil.Process.resume))

    def restart_redis(self):
        start = time.time()
        self._server.process.kill()
        self._server.process.wait()
        time.sleep(0.5)
        self._server.start()
        self.outages.append((start, time.time()))

    def delete_messages(self):
        self.counts["messages deleted"] += sum(len(self._ledger.redis.lpop(name, 1000) or ()) for name in _lists())

    def repeat_messages(self):
        for name in _lists():
            if messages := self._ledger.redis.lrange(name, 0, -1):
                self._ledger.redis.rpush(name, *messages)
                self.counts["messages repeated"] += len(messages)

    def store_refuses(self):
        self._cut_store("refuse")

    def store_hangs(self):
        self._cut_store("hang")

    def _cut_store(self, mode):
        self._proxy.mode = mode
        self.outages.append((time.time(), time.time() + self._outage_s))
        self._later(self._outage_s, lambda: setattr(self._proxy, "mode", "pass"))

    def _kill_at_work(self, victims_of):
        """Stopped first, again and again until it is caught holding a job, so that the job's recovery can be timed."""
        stage = self._rng.choice([Stage.PREPROCESS, Stage.FEATURES, Stage.CLASSIFY])
        victims, held = victims_of(psutil.Process(self._workers(stage)[0].pid)), []
        for _ in range(50):
            _each(victims, psutil.Process.suspend)
            job_ids, since = self._ledger.unfinished(), 1000 * (time.time() - 1)
            records = zip(job_ids, self._ledger.fields_of(job_ids, "state", "stage", "claimed_at"), strict=True)
            held = [job for job, (*now, at) in records if now == [b"running", stage.encode()] and int(at) > since]
            if held:
                break
            _each(victims, psutil.Process.resume)
            time.sleep(0.007)
        _each(victims, psutil.Process.kill)
        self.orphans += [(job_id, time.time()) for job_id in held]

    def _workers(self, stage):
        return [child for command, child in self._runner.children.items() if stage in command]

    def _later(self, seconds, undo):
        self._undo.append((time.time() + seconds, undo))


def _lists():
    return [f"{stage}:1" for stage in Stage]


def _each(processes, act):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            act(process)
