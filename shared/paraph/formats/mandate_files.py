"""Read a mandate from TOML, and say what is wrong with one."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from paraph.bank.mandates.mandate import ANYONE, Mandate
from paraph.engine.limits import MAX_SIGNATURES
from paraph.errors import BadMandate

MAX_BYTES = 1_000_000
HINT = "see docs/accounts.md; amounts are whole minor units, and dates are bare, as in 2027-03-01"


def read_mandate(path: Path) -> Mandate:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadMandate(f"{path}: a mandate may have at most {MAX_BYTES:,} bytes")
        return parse_mandate(path.read_text(encoding="utf-8-sig"), str(path))
    except OSError as error:
        raise BadMandate(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadMandate(f"{path}: not UTF-8; save it as UTF-8") from None


def parse_mandate(text: str, source: str = "the mandate") -> Mandate:
    try:
        written = tomllib.loads(text)
        mandate = msgspec.convert(written, Mandate)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise BadMandate(f"{source}: {error} ({HINT})") from None
    # A file that was cut short, or left without its rules, must not pass for "anyone may sign".
    if not written.get("rule") and (mandate.groups or not any(written.values()) or "rule" in written):
        raise BadMandate(f'{source}: it has no rule; add one, such as [[rule]] with signed_by = ["{ANYONE}"]')
    if problem := next(_problems(mandate), None):
        raise BadMandate(f"{source}: {problem}")
    return mandate


def _problems(mandate: Mandate) -> Iterator[str]:
    if ANYONE in mandate.groups:
        yield f"{ANYONE!r} already means any signer; give the group another name"
    for number, rule in enumerate(mandate.rules, 1):
        if len(rule.signed_by) > MAX_SIGNATURES:
            yield f"rule {number} asks for more than {MAX_SIGNATURES} signatures"
        if rule.first_day and rule.last_day and rule.first_day > rule.last_day:
            yield f"rule {number} has its last_day before its first_day"
        for place in set(rule.signed_by) - {ANYONE}:
            if rule.signed_by.count(place) > len(set(mandate.groups.get(place, [place]))):
                yield f"rule {number} can never be met: it needs more different people than {place!r} has"
