"""Commands for accounts and their references."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.accounts.names import DEFAULT_SIGNER, canonical_account, read_micr_accounts
from paraph.errors import UnknownAccount
from paraph_workers.cli.options import Account, Region, Timeout, region_box, service
from paraph_workers.cli.output import AsJson, progress_bar, show

if TYPE_CHECKING:
    from paraph.accounts.registry import Registry

app = typer.Typer()
accounts = typer.Typer(help="List, inspect and remove accounts, signers and references.", no_args_is_help=True)
app.add_typer(accounts, name="accounts")


@app.command()
def enrol(
    account: Account,
    images: Annotated[list[str], typer.Argument(help="Files or s3:// URLs.")],
    signer: Annotated[str, typer.Option(help="Whose signatures these are.")] = DEFAULT_SIGNER,
    forged: Annotated[bool, typer.Option("--forged", help="These are known forgeries of the signer.")] = False,
    region: Region = None,
    timeout: Timeout = 60,
    as_json: AsJson = False,
) -> None:
    """Add reference signatures to an account, and return once they are in use.

    Example: paraph enrol 021000021:12345678 card-1.tif card-2.tif card-3.tif
    """
    with service() as client:
        done = client.enrol(account, images, signer=signer, forged=forged, region=region_box(region), timeout=timeout)
    show([done], ("signer", "references", "reference_ids"), as_json)


@accounts.command()
def add(
    names: Annotated[list[str] | None, typer.Argument(metavar="ACCOUNT...")] = None,
    listing: Annotated[
        typer.FileText | None,
        typer.Option("--from", encoding="utf-8-sig", errors="replace", help="A routing:number a line."),
    ] = None,
) -> None:
    """List accounts that exist but have no references yet, so that no MICR line is taken for another's.

    Example: paraph accounts add --from all-accounts.txt
    """
    spelt = sorted({*map(canonical_account, names or ()), *read_micr_accounts(listing or ())})
    with _registry() as registry, progress_bar() as progress:
        for account in progress(spelt, "Listing accounts"):
            registry.declare(account)
    print(f"Accounts listed: {len(spelt)}")


@accounts.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List the accounts.

    Example: paraph accounts list --json
    """
    with _registry() as registry:
        show((_summary(registry, name) for name in registry.accounts()), ("account", "signers", "references"), as_json)


@accounts.command("show")
def show_account(account: Account, as_json: AsJson = False) -> None:
    """List an account's signers and references.

    Example: paraph accounts show 021000021:12345678
    """
    with _registry() as registry:
        keys = registry.references(canonical_account(account))
    if not keys:
        raise UnknownAccount("the account has no references; `paraph accounts list` shows those that have")
    show((key._asdict() for key in keys), ("signer", "reference_id", "forged"), as_json)


@accounts.command()
def remove(
    account: Account,
    signer: Annotated[str | None, typer.Option(help="Remove all of this signer's references.")] = None,
    reference: Annotated[str | None, typer.Option(help="Remove the reference with this id.")] = None,
) -> None:
    """Remove a signer or one reference. No verdict uses it once this returns.

    Example: paraph accounts remove 021000021:12345678 --signer treasurer
    """
    if signer is None and reference is None:
        raise typer.BadParameter("give --signer or --reference; `paraph accounts delete` removes a whole account")
    with _registry() as registry:
        print(
            f"References removed: {registry.remove(canonical_account(account), signer=signer, reference_id=reference)}"
        )


@accounts.command()
def delete(account: Account) -> None:
    """Delete an account with its references and templates.

    Example: paraph accounts delete 021000021:12345678
    """
    with _registry() as registry:
        registry.delete(canonical_account(account))
    print("Deleted. The account's cheque images, results and dead letters remain.")


@contextmanager
def _registry() -> Iterator["Registry"]:
    from paraph.accounts.registry import Registry

    with service() as client:
        yield Registry(client.store, client.ledger.redis)


def _summary(registry: "Registry", account: str) -> dict[str, object]:
    counts = Counter(key.signer for key in registry.references(account) if not key.forged)
    return {"account": account, "signers": list(counts), "references": counts.total()}
