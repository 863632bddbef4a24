"""Commands for the references that a bulk enrolment has set aside."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.bank.accounts.names import canonical_account
from paraph.errors import NotFound, Refused, UnusableReference
from paraph_workers.cli.options import By, DryRun, Everything, open_registry, writing
from paraph_workers.cli.output import AsJson, complain, progress_bar, show

if TYPE_CHECKING:
    from paraph.bank.accounts.registry import Registry
    from paraph.bank.references.held import HeldReference

app = typer.Typer(help="References that a bulk enrolment has set aside for a person.", no_args_is_help=True)

HELD_COLUMNS = ("held_id", "account", "signer", "why")
Ids = Annotated[list[str] | None, typer.Argument(help="As `paraph held list` shows them.")]
OfAccount = Annotated[str | None, typer.Option("--account", help="Only this account's.")]


@app.command("list")
def list_held(
    account: OfAccount = None,
    save: Annotated[Path | None, typer.Option(file_okay=False, help="Save each image in this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the held references.

    Example: paraph held list --save to-look-at/
    """
    with open_registry() as registry:
        chosen = _choose(registry, None, account, everything=True)
    if save:
        from paraph.bank.references.held import picture_of

        with writing(save):
            save.mkdir(mode=0o700, parents=True, exist_ok=True)
            for each in chosen:
                (save / f"{each.held_id}.png").write_bytes(picture_of(each))
    show(map(_row, chosen), HELD_COLUMNS, as_json, "Nothing is held.")


@app.command()
def approve(
    by: By,
    ids: Ids = None,
    account: OfAccount = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Put held references into use.

    Example: paraph held approve --account 021000021:12345678
    """
    from paraph.bank.references.held import approve as put_to_use

    with open_registry() as registry, progress_bar() as progress:
        chosen, approved = _choose(registry, ids, account, everything), []
        for each in progress(chosen, "Approving"):
            try:
                if not dry_run:
                    put_to_use(registry, each, by)
                approved.append(_row(each))
            except (Refused, UnusableReference) as error:
                complain(f"{each.held_id}: {error}")
    show(approved, HELD_COLUMNS, as_json, "None approved.")
    raise typer.Exit(0 if len(approved) == len(chosen) else 1)


@app.command()
def discard(
    ids: Ids = None,
    account: OfAccount = None,
    everything: Everything = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Erase held references.

    Example: paraph held discard 5c1e9a7d20b4
    """
    with open_registry() as registry:
        chosen = _choose(registry, ids, account, everything)
        for each in [] if dry_run else chosen:
            registry.store.delete(each.key)
    show(map(_row, chosen), HELD_COLUMNS, as_json, "None discarded.")


def _choose(
    registry: "Registry", ids: list[str] | None, account: str | None, everything: bool
) -> list["HeldReference"]:
    from paraph.bank.references.held import all_held

    if not (ids or account or everything):
        raise typer.BadParameter("give ids, --account or --all")
    chosen = list(all_held(registry.store, account and canonical_account(account), ids))
    if missing := set(ids or ()) - {each.held_id for each in chosen}:
        raise NotFound(f"nothing is held with the id {min(missing)}; see `paraph held list`")
    return sorted(chosen, key=lambda each: (each.account, each.signer))


def _row(each: "HeldReference") -> dict[str, object]:
    return {column: getattr(each, column) for column in HELD_COLUMNS}
