"""Send many references through the queues, vetted. The store notes each finished job, so a second run skips it."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from paraph.bank.accounts.layout import account_prefix
from paraph.engine.imaging.sources import read_bytes
from paraph.engine.limits import MAX_VETTED
from paraph.engine.progress import Progress, silently
from paraph.errors import BadInput, JobFailed
from paraph.jobs.backend import Backend
from paraph.jobs.onboarding.sources import Entry, ReportLine, warn_of_unroutable
from paraph.jobs.wire import Enrolled, UnusedImage, as_fields
from paraph.storage.images import S3
from paraph.storage.parallel import in_parallel
from paraph.storage.records import StoredRecord, find_record, hashed, write_record

OUTSTANDING = 64  # Jobs sent ahead. Enrolments are taken in beside cheques, and must not crowd them out.


class Done(StoredRecord, frozen=True):
    in_use: int
    setbacks: list[UnusedImage]
    warnings: tuple[str, ...] = ()


@dataclass
class Report:
    accounts: int = 0
    in_use: int = 0
    done_before: int = 0  # of those in use
    findings: list[ReportLine] = field(default_factory=list)
    warnings: dict[str, None] = field(default_factory=dict)  # each once, in order


@dataclass
class Sent:
    entries: list[Entry] = field(default_factory=list)  # those that could be read
    findings: list[ReportLine] = field(default_factory=list)
    note_key: str = ""
    job_id: str | None = None
    done: Done | None = None


def enrol_all(
    found: Iterable[Entry | ReportLine], backend: Backend, by: str, timeout: float, progress: Progress = silently
) -> Report:
    report, accounts = Report(), defaultdict[str, dict[str | None, list[Entry]]](lambda: defaultdict(list))
    for each in found:
        if isinstance(each, ReportLine):
            report.findings.append(each)
        else:
            accounts[each.account][each.signer].append(each)
    report.accounts = len(accounts)
    warn_of_unroutable(accounts)
    # An account's jobs go in separate waves, so that each is vetted against what the last has enrolled.
    waves = defaultdict[int, list[list[Entry]]](list)
    for signers in accounts.values():
        jobs = (own[start : start + MAX_VETTED] for own in signers.values() for start in range(0, len(own), MAX_VETTED))
        for wave, entries in enumerate(jobs):
            waves[wave].append(entries)
    finished = (sent for wave in waves.values() for sent in _ahead(in_parallel(partial(_send, backend, by), wave)))
    for _, sent in zip(progress(range(sum(map(len, waves.values()))), "Enrolling"), finished, strict=True):
        _collect(sent, report, backend, timeout)
    return report


def _ahead(sending: Iterable[Sent]) -> Iterator[Sent]:
    outstanding = deque[Sent]()
    for sent in sending:
        outstanding.append(sent)
        if len(outstanding) > OUTSTANDING:
            yield outstanding.popleft()
    yield from outstanding


def _send(backend: Backend, by: str, entries: Sequence[Entry]) -> Sent:
    sent, images, (account, signer) = Sent(), list[str | bytes](), (entries[0].account, entries[0].signer)
    for entry in entries:
        try:
            images.append(entry.image if entry.image.startswith(S3) else read_bytes(entry.image))
            sent.entries.append(entry)
        except BadInput as error:
            sent.findings.append(ReportLine("refused", entry.source, str(error), account))
    if images:
        contents = [each if isinstance(each, str) else hashlib.sha256(each).hexdigest() for each in images]
        sent.note_key = f"{account_prefix(account)}enrolled/{hashed(repr((signer, contents)))}"
        sent.done = find_record(backend.store, sent.note_key, Done)
        if sent.done is None:
            details = as_fields(signer=signer, vet=True, paid_cheques=signer is None, by=by)
            sent.job_id = backend.start_enrolment(account, images, details)
    return sent


def _collect(sent: Sent, report: Report, backend: Backend, timeout: float) -> None:
    report.findings += sent.findings
    if sent.job_id:
        try:
            outcome = backend.outcome(sent.job_id, timeout, Enrolled)
        except JobFailed as error:
            report.findings += [
                ReportLine("refused", each.source, error.message, each.account) for each in sent.entries
            ]
            return
        sent.done = Done(len(set(outcome.reference_ids)), outcome.setbacks, tuple(outcome.warnings))
        # An image that lay in the store may have been mended there by the next run.
        if not any(sent.entries[each.image].image.startswith(S3) and not each.held for each in outcome.setbacks):
            write_record(backend.store, sent.note_key, sent.done)
    if sent.done:
        report.in_use += sent.done.in_use
        report.done_before += 0 if sent.job_id else sent.done.in_use
        report.warnings |= dict.fromkeys(f"{sent.entries[0].account}: {each}" for each in sent.done.warnings)
        for setback in sent.done.setbacks:
            entry = sent.entries[setback.image]
            report.findings.append(
                ReportLine("held" if setback.held else "refused", entry.source, setback.why, entry.account)
            )
