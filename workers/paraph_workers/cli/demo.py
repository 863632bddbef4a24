"""A tour of the whole service on generated cheques."""

import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from paraph.errors import JobFailed
from paraph_workers.cli.output import VERDICT_COLUMNS, show
from paraph_workers.threads import use_one_thread

if TYPE_CHECKING:
    from paraph.client import Client
    from paraph.engine.arrays import Grey

app = typer.Typer()

REFERENCES = 5
DESIGN = 3  # The seed of the business's cheque book.
MANDATE = """
[[rule]]
up_to = 50_000
signed_by = ["anyone"]

[[rule]]
signed_by = ["ann", "bob"]
"""
START_LIMIT_S = 180  # The first import of the libraries is slow on a fresh machine.


@app.command()
def demo() -> None:
    """Start everything, check generated cheques, retry a dead letter, and stop.

    It runs in a temporary folder, and touches no Redis or store of yours.

    Example: paraph demo
    """
    use_one_thread()
    from paraph.client import Client
    from paraph.jobs.wire import Stage
    from paraph.settings import load_settings
    from paraph_workers.embedded_redis import EmbeddedRedis
    from paraph_workers.runner import LOOPS, running

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with tempfile.TemporaryDirectory(prefix="paraph-demo-") as home:
        for name in [name for name in os.environ if name.upper().startswith("PARAPH_")]:
            del os.environ[name]
        os.environ.update(PARAPH_HOME=str(Path(home)), PARAPH_LOG_LEVEL="error")
        print("Starting Redis, intake, the sweeper, and a Celery worker for each of the four queues ...", flush=True)
        workers = [("worker", "--queues", stage.value) for stage in Stage]
        with EmbeddedRedis(load_settings()).running(), running([*workers, *LOOPS]):
            _check_cheques(client := Client())
            _check_a_business(client)
            _retry_a_dead_letter(client)
    print("\nStopped. These cheques are generated, so they say nothing of accuracy: see docs/accuracy.md.")


def _check_cheques(client: "Client") -> None:
    from paraph.lab.synthetic.samples import SampleSigner
    from paraph.lab.synthetic.writers import Forger

    signers = {"021000021:1001": SampleSigner(1), "021000021:1002": SampleSigner(11)}
    for account, signer in signers.items():
        client.enrol(account, [signer.cheque_file(signer.pixels()) for _ in range(REFERENCES)], timeout=START_LIMIT_S)
    print(f"Enrolled {len(signers)} accounts, each from {REFERENCES} paid cheques.\n")

    jobs = []
    for account, signer in signers.items():
        cases = [
            ("genuine", signer.cheque_file(signer.pixels()), 12_500),
            ("genuine, large amount", signer.cheque_file(signer.pixels()), 5_000_000),
            ("skilled forgery", signer.cheque_file(signer.pixels(Forger.OWN_HAND)), 12_500),
            ("someone else's", signer.cheque_file(SampleSigner(3).pixels()), 12_500),
            ("unsigned", signer.cheque_file(), 12_500),
        ]
        jobs += [(account, truth, amount, client.submit(account, image, amount)) for truth, image, amount in cases]
    rows = [
        {"account": account, "truth": truth, "amount": f"{amount / 100:,.2f}", **vars(client.wait(job_id))}
        for account, truth, amount, job_id in jobs
    ]
    show(rows, ("account", "truth", "amount", *VERDICT_COLUMNS), as_json=False)


def _check_a_business(client: "Client") -> None:
    from paraph.bank.accounts.amending import Amender
    from paraph.formats.mandate_files import parse_mandate
    from paraph.lab.synthetic.samples import SampleSigner

    account, (ann, bob) = "021000021:2001", map(SampleSigner, (12, 93))
    for name, signer in (("ann", ann), ("bob", bob)):
        client.enrol(account, [signer.genuine() for _ in range(REFERENCES)], signer=name)
    (amender := Amender(client.backend.registry, account, "demo")).set_mandate(parse_mandate(MANDATE))
    print("\nA business account, where ann or bob may sign alone up to 500.00, and both must sign above that:\n")

    def row(truth: str, amount: int, *signatures: "Grey") -> dict[str, object]:
        verdict = client.wait(client.submit(account, SampleSigner(DESIGN).cheque_file(*signatures), amount))
        names = [each.name for each in verdict.signers]
        return {"truth": truth, "amount": f"{amount / 100:,.2f}", **vars(verdict), "signers": names}

    rows = [
        row("one signature", 12_500, paid := ann.pixels()),
        row("one, over its limit", 90_000, ann.pixels()),
        row("two signatures", 90_000, ann.pixels(), bob.pixels()),
        row("the same one twice", 90_000, ann.pixels(), ann.pixels()),
        row("pasted from the first", 30_000, paid),
    ]
    amender.set_signer("bob", may_sign=False)
    rows.append(row("bob, after his removal", 12_500, bob.pixels()))
    show(rows, ("truth", "amount", "signers", *VERDICT_COLUMNS), as_json=False)


def _retry_a_dead_letter(client: "Client") -> None:
    from paraph.lab.synthetic.samples import SampleSigner

    account, signer = "021000021:1003", SampleSigner(4)
    job_id = client.submit(account, signer.cheque_file(signer.pixels()), job_id="early-cheque")
    try:
        client.wait(job_id)
    except JobFailed:
        print("\nA cheque that came before its account was enrolled is a dead letter:\n")
    (letter,) = client.backend.ledger.dead_letters()
    show([letter], ("job_id", "generation", "stage", "cause"), as_json=False)
    client.enrol(account, [signer.cheque_file(signer.pixels()) for _ in range(REFERENCES)])
    client.backend.ledger.retry(letter)
    print("\nAfter enrolling the account and retrying, as `paraph dead-letters retry` does:\n")
    show([client.wait(job_id)], ("job_id", "generation", *VERDICT_COLUMNS), as_json=False)
