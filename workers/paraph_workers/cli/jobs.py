"""Commands that submit jobs and follow them."""

import datetime
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import BadInput, JobFailed, NotFound, WaitTimeout
from paraph_workers.cli.options import Account, Amount, Region, Timeout, day_of, region_box, service
from paraph_workers.cli.output import VERDICT_COLUMNS, AsJson, complain, show

if TYPE_CHECKING:
    from paraph.jobs.backend import Backend

app = typer.Typer()


@app.command()
def submit(
    account: Account,
    images: Annotated[list[str], typer.Argument(help="Files or s3:// URLs; one job each.")],
    wait: Annotated[bool, typer.Option("--wait", help="Print the verdicts, not only the job ids.")] = False,
    amount: Amount = None,
    serial: Annotated[str | None, typer.Option(help="The cheque's serial number.")] = None,
    date: Annotated[datetime.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Of presentment.")] = None,
    batch: Annotated[str | None, typer.Option(help="A name for the batch that the jobs belong to.")] = None,
    region: Region = None,
    urgent: Annotated[bool, typer.Option("--urgent", help="Pass the backlog: a teller is waiting.")] = False,
    timeout: Timeout = 60,
    as_json: AsJson = False,
) -> None:
    """Queue images to be checked against an account. A bad one fails the command, and the rest go on.

    Example: paraph submit 021000021:12345678 cheque.tif --amount 125000 --wait
    """
    import msgspec

    from paraph.client import Client

    box, failures, client = region_box(region), [], Client()

    def fail(problem: object) -> None:
        failures.append(problem)
        complain(problem)

    def submitted() -> Iterator[dict[str, str]]:
        for image in images:
            try:
                job_id = client.submit(
                    account, image, amount, serial=serial, date=day_of(date), batch=batch, region=box, urgent=urgent
                )
            except BadInput as error:
                fail(error)
            else:
                yield {"image": image, "job_id": job_id}

    def answered() -> Iterator[dict[str, object]]:
        for job in list(submitted()):
            try:
                yield {"image": job["image"], **msgspec.to_builtins(client.wait(job["job_id"], timeout))}
            except (JobFailed, WaitTimeout) as error:
                fail(f"{job['image']}: {error}")

    show(answered() if wait else submitted(), ("image", "job_id", *(VERDICT_COLUMNS if wait else ())), as_json, "")
    raise typer.Exit(1 if failures else 0)


@app.command()
def results(
    job_ids: Annotated[list[str] | None, typer.Argument(help="Default: every result that Redis still has.")] = None,
    batch: Annotated[str | None, typer.Option(help="All of this batch's, from the archive.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print results, oldest first. Given ids, it shows each as recorded, with its evidence, however old it is.

    Example: paraph results 7f3a --json
    """
    import msgspec

    from paraph.jobs.connection import read_stream
    from paraph.jobs.wire import RESULTS, Result

    columns = ("job_id", *VERDICT_COLUMNS)
    with service() as backend:
        if job_ids:
            show((_recorded(backend, job_id) for job_id in job_ids), (*columns, "ruling"), as_json)
        elif batch is not None:
            verdicts = (each for each in backend.archive.about("batch", batch) if each.kind == Result.KIND)
            show((each.read(Result) for each in verdicts), columns, as_json, "No results.")
        else:
            show(map(msgspec.json.decode, read_stream(backend.ledger.redis, RESULTS)), columns, as_json, "No results.")


def _recorded(backend: "Backend", job_id: str) -> dict[str, object]:
    import msgspec

    from paraph.bank.batches import Ruling
    from paraph.jobs.evidence.audit import audit
    from paraph.jobs.wire import Result

    status, evidence = backend.ledger.status(job_id), backend.archive.about("job", job_id)
    endings, rulings = ([each for each in evidence if (each.kind == "ruling") == wanted] for wanted in (False, True))
    if not endings or status.in_flight:
        raise NotFound(f"job {job_id} {status.whereabouts}; see `paraph status`")
    record, history = msgspec.json.decode(endings[-1].outcome), [each.read(Ruling) for each in rulings]
    ruled = history and f"{'genuine' if history[-1].genuine else 'forged'}, by {history[-1].by}"
    if "cause" in record:
        details = f"{record['message']}; it was ruled {ruled}" if ruled else record["message"]
        raise JobFailed(job_id, record["cause"], f"dropped: {details}" if endings[-1].kind == "dropped" else details)
    if endings[-1].kind == Result.KIND:
        notes = audit(endings[-1], backend.store, backend.images).notes
        record |= {"evidence": endings[-1].read_inputs(), "notes": notes}
        for note in notes:
            complain(f"{job_id}: {note}")
    return record | {"ruling": ruled or None, "rulings": history}
