"""Commands that submit jobs and follow them."""

from collections.abc import Iterator
from typing import Annotated

import typer

from paraph.errors import BadInput, JobFailed, WaitTimeout
from paraph_workers.cli.options import Account, Amount, Region, Timeout, region_box, service
from paraph_workers.cli.output import VERDICT_COLUMNS, AsJson, complain, show

app = typer.Typer()


@app.command()
def submit(
    account: Account,
    images: Annotated[list[str], typer.Argument(help="Files or s3:// URLs; one job each.")],
    wait: Annotated[bool, typer.Option("--wait", help="Print the verdicts, not only the job ids.")] = False,
    amount: Amount = None,
    serial: Annotated[str | None, typer.Option(help="The cheque's serial number.")] = None,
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

    box, failures = region_box(region), []

    def fail(problem: object) -> None:
        failures.append(problem)
        complain(problem)

    def submitted() -> Iterator[dict[str, str]]:
        for image in images:
            try:
                job_id = client.submit(account, image, amount, serial=serial, batch=batch, region=box, urgent=urgent)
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

    with service() as client:
        show(answered() if wait else submitted(), ("image", "job_id", *(VERDICT_COLUMNS if wait else ())), as_json, "")
    raise typer.Exit(1 if failures else 0)


@app.command()
def results(
    job_ids: Annotated[list[str] | None, typer.Argument(help="Default: every result in the stream.")] = None,
    batch: Annotated[str | None, typer.Option(help="Only this batch's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print results, oldest first.

    Example: paraph results --batch monday --json
    """
    import msgspec

    from paraph.jobs.connection import read_stream
    from paraph.jobs.wire import RESULTS, Result

    with service() as client:
        everything = (msgspec.json.decode(each, type=Result) for each in read_stream(client.ledger.redis, RESULTS))
        found = (client.wait(job_id, timeout=0) for job_id in job_ids) if job_ids else everything
        show((each for each in found if batch in (None, each.job.get("batch"))), ("job_id", *VERDICT_COLUMNS), as_json)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show each queue's depth and the age of its oldest job.

    Example: paraph status
    """
    from paraph.jobs.status import queues, stopped_loops

    with service() as client:
        show(queues(client.ledger.redis), ("name", "depth", "oldest_s"), as_json)
        for loop in stopped_loops(client.ledger.redis):
            complain(f"no {loop} is running; start `paraph {loop}` or `paraph up`")
