"""Commands that change who may sign for an account. Each change holds on every worker once the command returns."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.bank.accounts.names import canonical_account, checked_name
from paraph.errors import NotFound, UnknownAccount
from paraph_workers.cli.options import Account, By, FirstDay, day_of, open_registry
from paraph_workers.cli.output import AsJson, show

if TYPE_CHECKING:
    from paraph.bank.accounts.registry import Registry
    from paraph.bank.accounts.terms import Change

app = typer.Typer()


@app.command()
def remove(
    account: Account,
    by: By,
    signer: Annotated[str | None, typer.Option(help="This signer may no longer sign.")] = None,
    reference: Annotated[str | None, typer.Option(help="Erase the reference with this id.")] = None,
    first_day: FirstDay = None,
    as_json: AsJson = False,
) -> None:
    """Remove a signer, or one reference. A removed signer's references stay, so that their cheques are recognised.

    Example: paraph accounts remove 021000021:12345678 --signer treasurer
    """
    from paraph.bank.accounts.amending import Amender

    if (signer is None) == (reference is None) or (reference and first_day):
        raise typer.BadParameter("give --signer or --reference; `paraph accounts delete` erases a whole account")
    account = canonical_account(account)
    with open_registry() as registry:
        if signer is not None:
            amender = Amender(registry, account, by, day_of(first_day))
            _show(registry, account, [amender.set_signer(checked_name(signer, "signer"), may_sign=False)], as_json)
            return
        keys = [key for each in registry.signers(account).values() for key in registry.references(each.person)]
        if not (doomed := [key for key in keys if key.reference_id == reference]):
            raise NotFound("the account has no such reference; `paraph accounts show` lists them")
        registry.remove(account, doomed)
    show([{"references_removed": len(doomed)}], ("references_removed",), as_json)


@app.command("signer")
def change_signer(
    account: Account,
    name: Annotated[str, typer.Argument(help="The signer.")],
    by: By,
    share_from: Annotated[str | None, typer.Option(metavar="ACCOUNT", help="Add that account's signer here.")] = None,
    facsimile: Annotated[bool | None, typer.Option(help="Whether they sign with a stamp or a printed image.")] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Let a removed signer sign again.")] = False,
    rename: Annotated[str | None, typer.Option(help="A new name, such as the real one of an unnamed signer.")] = None,
    first_day: FirstDay = None,
    as_json: AsJson = False,
) -> None:
    """Share a signer with another account, mark a facsimile, restore a signer, or name one.

    Example: paraph accounts signer 021000021:12345678 treasurer --facsimile
    """
    from paraph.bank.accounts.amending import Amender

    if rename and first_day and not (share_from or restore or facsimile is not None):
        raise typer.BadParameter("a new name holds at once, so --first-day does not go with --rename")
    account, name, changes = canonical_account(account), checked_name(name, "signer"), []
    with open_registry() as registry:
        amender = Amender(registry, account, by, day_of(first_day))
        if share_from:
            changes.append(amender.share(name, canonical_account(share_from)))
        if restore or facsimile is not None:
            changes.append(amender.set_signer(name, may_sign=restore or None, facsimile=facsimile))
        if rename:
            changes.append(amender.rename(name, rename))
        if not changes:
            raise typer.BadParameter("give --share-from, --facsimile, --no-facsimile, --restore or --rename")
        _show(registry, account, changes, as_json)


@app.command()
def mandate(
    account: Account,
    by: By,
    file: Annotated[Path | None, typer.Argument(help="The mandate, in TOML; see docs/accounts.md.")] = None,
    first_day: FirstDay = None,
    as_json: AsJson = False,
) -> None:
    """Say who must sign, by amount and date. It is printed back in plain words: read them.

    With no file, show the mandate in force, and any that is to come.

    Example: paraph accounts mandate 021000021:12345678 mandate.toml --first-day 2027-03-01
    """
    from paraph.bank.accounts.amending import Amender
    from paraph.bank.mandates.words import in_words
    from paraph.formats.mandate_files import read_mandate

    if file is None:
        if first_day:
            raise typer.BadParameter("--first-day goes with a mandate's file")
        _show_mandates(canonical_account(account), as_json)
        return
    account, written = canonical_account(account), read_mandate(file)
    with open_registry() as registry:
        _show(registry, account, [Amender(registry, account, by, day_of(first_day)).set_mandate(written)], as_json)
    if not as_json:
        print()
        show(({"mandate": sentence} for sentence in in_words(written)), ("mandate",), as_json)


@app.command()
def history(account: Account, as_json: AsJson = False) -> None:
    """List every version of an account's signers and mandate, with who made it. --json has each mandate whole.

    Example: paraph accounts history 021000021:12345678
    """
    with open_registry() as registry:
        _show(registry, account := canonical_account(account), registry.changes(account), as_json)


def _show_mandates(account: str, as_json: bool) -> None:
    from paraph.bank.accounts.terms import mandates_from
    from paraph.bank.mandates.words import in_words

    with open_registry() as registry:
        if not (changes := registry.changes(account)):
            raise UnknownAccount("no such account; `paraph accounts list` shows them")
        by_day = mandates_from(changes, registry.clock.today(), registry.clock.zone)
    rows = [
        {"from": day, "mandate": sentence}
        for day, change in by_day.items()
        if change.mandate
        for sentence in in_words(change.mandate)
    ]
    show(rows, ("from", "mandate"), as_json, "The account has no mandate.")


def _show(registry: "Registry", account: str, changes: list["Change"], as_json: bool) -> None:
    from paraph.bank.mandates.words import in_words

    names = {signer.person: name for name, signer in registry.signers(account).items()}
    rows = [
        {
            "version": each.change_id,
            "by": each.by,
            "first_day": each.first_day,
            "signer": names.get(each.person or ""),
            "change": _in_words(each),
            "at": each.at,
            "mandate": each.mandate,
            "in_words": each.mandate and in_words(each.mandate),
        }
        for each in changes
    ]
    show(rows, ("version", "by", "first_day", "signer", "change"), as_json, "The account has no signers.")


def _in_words(change: "Change") -> list[str]:
    said = {
        "may sign": change.may_sign,
        "removed": change.may_sign is False,
        f"named {change.name}": change.name and change.may_sign is None,
        "facsimile": change.facsimile,
        "no facsimile": change.facsimile is False,
        "new mandate": change.mandate,
        "needs a mandate": change.needs_mandate,
    }
    return [words for words, holds in said.items() if holds]
