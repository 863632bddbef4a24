"""Commands for whole accounts."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.bank.accounts.names import canonical_account, read_micr_accounts
from paraph.errors import UnknownAccount
from paraph_workers.cli.options import Account, By, open_registry, service
from paraph_workers.cli.output import FINDING_COLUMNS, AsJson, complain, progress_bar, show

if TYPE_CHECKING:
    from paraph.bank.accounts.registry import Registry

app = typer.Typer(help="Accounts, their signers, references and mandates.", no_args_is_help=True)


@app.command()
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
    with open_registry() as registry, progress_bar() as progress:
        for account in progress(spelt, "Listing accounts"):
            registry.declare(account)
    print(f"Accounts listed: {len(spelt)}")


@app.command()
def load(
    table: Annotated[
        Path, typer.Argument(metavar="CSV", help="Columns: account, mandate, signer, facsimile, first_day.")
    ],
    by: By,
    as_json: AsJson = False,
) -> None:
    """List accounts, set mandates and mark facsimiles in bulk. Only the account column is required.

    Example: paraph accounts load terms.csv
    """
    from paraph.jobs.onboarding.terms import load_terms

    with open_registry() as registry, progress_bar() as progress:
        rows = list(load_terms(table, registry, by, progress))
    show(refused := [row for row in rows if row.outcome == "refused"], FINDING_COLUMNS, as_json, "")
    complain(f"{len(rows) - len(refused)} rows loaded, {len(refused)} refused")
    raise typer.Exit(1 if refused else 0)


@app.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List the accounts, with the signers who may sign today.

    Example: paraph accounts list --json
    """
    from paraph.storage.parallel import in_parallel

    with open_registry() as registry:
        rows = in_parallel(lambda account: _summary(registry, account), registry.accounts())
        show(rows, ("account", "signers", "references"), as_json, "No accounts; `paraph enrol` adds one.")


@app.command("show")
def show_account(account: Account, as_json: AsJson = False) -> None:
    """List an account's signers and references.

    Example: paraph accounts show 021000021:12345678
    """
    with open_registry() as registry:
        rows = [
            {"signer": name, "reference_id": key.reference_id, "forged": key.forged}
            | {"may_sign": bool(signer.may_sign), "facsimile": signer.facsimile}
            for name, signer in registry.signers(canonical_account(account)).items()
            for key in registry.references(signer.person)
        ]
    if not rows:
        raise UnknownAccount("the account has no references; `paraph accounts list` shows those that have")
    show(rows, list(rows[0]), as_json)


@app.command()
def delete(account: Account) -> None:
    """Erase an account with its references, templates and history, and say what remains.

    Example: paraph accounts delete 021000021:12345678
    """
    from paraph.jobs.evidence.archiver import Archiver

    account = canonical_account(account)
    with service() as backend:
        with (archiver := Archiver(backend.store, backend.ledger)).presentments_paused():
            archiver.presentments.forget(account)
            shared = backend.registry.delete(account)
        kinds = Counter(each.kind for each in backend.archive.about("account", account))
    print("Deleted the account's references, templates, mandates and history.")
    if shared:
        print(f"Signers whose references stay, since they sign for another account too: {len(shared)}.")
    counts = ", ".join(f"{kind} {count}" for kind, count in sorted(kinds.items())) or "none"
    print(f"Archived evidence that remains: {counts}. It has the account's number, and no image.")
    print("Cheque images and batch manifests stay in the store, and outcomes in Redis until they are trimmed.")


def _summary(registry: "Registry", account: str) -> dict[str, object]:
    signers = [signer for signer in registry.signers(account).values() if signer.may_sign]
    count = sum(not key.forged for signer in signers for key in registry.references(signer.person))
    return {"account": account, "signers": [signer.name for signer in signers], "references": count}
