"""Put cleaned and described signatures among an account's references, or hold them for a person."""

import datetime
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from paraph.bank.accounts.layout import ReferenceKey
from paraph.bank.accounts.registry import Reference, Registry
from paraph.bank.accounts.terms import Change
from paraph.bank.references import vetting
from paraph.bank.references.held import HeldReference, hold
from paraph.bank.references.profiles import Member, Prepared, Profiles
from paraph.engine.features.template import Template
from paraph.engine.limits import MAX_REFERENCES, check_reference_count
from paraph.engine.methods.contract import Method, Profile
from paraph.errors import UnknownAccount, UnusableReference

REMOVED = "the signer has been removed; restore them with `paraph accounts signer`, or use another name"
FIRST_DAY_IGNORED = (
    "a first day is for a new signer, and these references would count at once; enrol them on that day, without one"
)
TAKE_OUT = "`paraph accounts remove ACCOUNT --reference ID` takes one out"


@dataclass(frozen=True, eq=False)
class Specimen:
    image: int  # its place among the job's images
    ink_digest: str
    reference: Reference
    template: Template
    stored_id: str | None = None

    @property
    def reference_id(self) -> str:
        return self.stored_id or self.ink_digest


@dataclass
class Receipt:
    in_use: list[Specimen] = field(default_factory=list)
    held: list[tuple[Specimen, str]] = field(default_factory=list)
    refused: list[tuple[Specimen, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Enroller:
    """For one job. Doing it again changes nothing."""

    def __init__(
        self,
        registry: Registry,
        profiles: Profiles,
        method: Method,
        account: str,
        by: str,
        first_day: datetime.date | None,
    ) -> None:
        self._registry, self._profiles, self._method = registry, profiles, method
        self._account, self._by, self._first_day = account, by, first_day
        self._signers = registry.signers(account)
        self._prepared: dict[ReferenceKey, Prepared] = {}
        self.receipt = Receipt()

    def add(self, name: str, specimens: Sequence[Specimen], forged: bool = False, unnamed: bool = False) -> None:
        signer = self._signers.get(name)
        self._check_open(name, forged)
        specimens = self._under_stored_ids(specimens, name)
        labels = {key.reference_id: key.forged for key in (self._registry.references(signer.person) if signer else ())}
        labels |= {each.reference_id: forged for each in specimens}
        check_reference_count(len(labels) - sum(labels.values()), sum(labels.values()))
        person = (
            signer.person
            if signer
            else self._registry.add_signer(self._account, name, self._by, unnamed=unnamed, first_day=self._first_day)
        )
        keyed = {ReferenceKey(person, forged, each.reference_id): each for each in specimens}
        self._registry.add(self._account, {key: each.reference for key, each in keyed.items()})
        for key, each in keyed.items():
            self._prepared[key] = Prepared(
                hashlib.sha256(each.reference.image).hexdigest(), each.ink_digest, each.template
            )
        self.receipt.in_use += specimens

    def vet(self, name: str, specimens: Sequence[Specimen]) -> None:
        self._check_open(name)
        if new := self._not_yet_known(specimens, name):
            good = vetting.trusted([each.template for each in new], self._known().get(name, []), self._method)
            self._hold(name, [each for at, each in enumerate(new) if at not in good], "unlike the signer's others")
            self._add_if_room(name, [new[index] for index in good])

    def sort_paid_cheques(self, specimens: Sequence[Specimen]) -> None:
        cheques = [each.image for each in specimens]
        if 2 * sum(cheques.count(cheque) > 1 for cheque in set(cheques)) >= len(set(cheques)) > 0:
            self._registry.record(self._account, Change(by=self._by, needs_mandate=True))
        known, new = self._known(), self._not_yet_known(specimens)
        for places in vetting.by_writer([each.template for each in new], [each.image for each in new], self._method):
            group = [new[place] for place in places]
            templates = [each.template for each in group]
            fits = {name: vetting.likeness(templates, own, self._method).mean() for name, own in known.items()}
            name = max(fits, key=lambda name: fits[name], default="")
            if not name or fits[name] < vetting.LOOKS_ALIKE:
                name = f"unnamed-{min(each.reference_id for each in group)[:8]}"
                # A hand seen once among others, or a new one on a known account, may be a forger's who was paid.
                if known or (len(group) == 1 and len(set(cheques)) > 1):
                    self._hold(name, group, "unlike the account's other signatures")
                else:
                    self._add_if_room(name, group, unnamed=True)
            elif self._signers[name].may_sign is False:
                self.receipt.refused += [(each, "signed by a signer who has been removed") for each in group]
            elif self._signers[name].unnamed and fits[name] >= vetting.SAME_WRITER:
                self._add_if_room(name, group)
            else:
                self._hold(name, group, "like this signer's, but a paid cheque names nobody")

    def finish(self, name: str | None) -> int:
        """Have the templates ready for the first cheque, and count the signer's references, or the account's."""
        try:
            members = self._profiles.refresh(self._account, self._prepared).members
        except UnknownAccount:
            return 0
        profiles = {signer: member.profile for signer, member in members.items()}
        self.receipt.warnings += _twins(name, profiles, self._method) if name else self._second_hands(profiles)
        if name in members:
            doubts = members[name].profile.doubts([key.reference_id for key in members[name].keys])
            self.receipt.warnings += [f"{name}: {each}. {TAKE_OUT}" for each in doubts]
        return sum(len(profile.references) for signer, profile in profiles.items() if name in (None, signer))

    def _check_open(self, name: str, forged: bool = False) -> None:
        if not (signer := self._signers.get(name)):
            return
        if signer.may_sign is False:
            raise UnusableReference(REMOVED)
        if self._first_day:
            # The day that the signer began with is not ignored, and an enrolment that is run again gives it again.
            changes = self._registry.changes(self._account)
            began = {each.first_day for each in changes if each.person == signer.person and each.may_sign}
            if forged or began != {self._first_day}:
                raise UnusableReference(FIRST_DAY_IGNORED)

    def _second_hands(self, profiles: Mapping[str, Profile]) -> list[str]:
        """Whoever had two cheques paid looks like a signer, a thief too."""
        unnamed = [name for name, signer in self._registry.signers(self._account).items() if signer.unnamed]
        if len(profiles) < 2 or not unnamed:
            return []
        hands = ", ".join(f"{name} ({len(profile.references)})" for name, profile in profiles.items())
        return [f"its paid cheques show a second hand; check that each of these may sign: {hands}"]

    @cached_property
    def _members(self) -> dict[str, Member]:
        """As they were before this job."""
        try:
            members = self._profiles.current(self._account).members if self._signers else {}
        except UnknownAccount:
            return {}
        return {name: member for name, member in members.items() if name in self._signers}

    def _known(self) -> dict[str, list[Template]]:
        return {name: member.profile.distinct_references for name, member in self._members.items()}

    def _under_stored_ids(self, specimens: Sequence[Specimen], name: str | None) -> list[Specimen]:
        """An image that an earlier release cleaned differently is still the same reference, or the same forgery."""
        members = [member for signer, member in self._members.items() if name in (None, signer)]
        ids = {each.ink_digest: key.reference_id for member in members for key, each in member.prepared().items()}
        return [replace(each, stored_id=ids.get(each.ink_digest)) for each in specimens]

    def _not_yet_known(self, specimens: Sequence[Specimen], name: str | None = None) -> list[Specimen]:
        """Each distinct ink once: an image given twice must not vouch for itself."""
        specimens = self._under_stored_ids(specimens, name)
        people = [signer.person for signer in self._signers.values() if name in (None, signer.name)]
        labels = {key.reference_id: key.forged for person in people for key in self._registry.references(person)}
        self.receipt.in_use += [each for each in specimens if labels.get(each.reference_id) is False]
        self.receipt.refused += [(each, "a known forgery") for each in specimens if labels.get(each.reference_id)]
        return list({each.reference_id: each for each in specimens if each.reference_id not in labels}.values())

    def _add_if_room(self, name: str, specimens: Sequence[Specimen], unnamed: bool = False) -> None:
        keys = self._registry.references(self._signers[name].person) if name in self._signers else []
        room = max(0, MAX_REFERENCES - sum(not key.forged for key in keys))
        self.receipt.refused += [(each, f"the signer has {MAX_REFERENCES} references") for each in specimens[room:]]
        if specimens[:room]:
            self.add(name, specimens[:room], unnamed=unnamed)

    def _hold(self, name: str, specimens: Sequence[Specimen], why: str) -> None:
        if self._first_day:
            self.receipt.refused += [(each, f"{why}, and a held reference keeps no first day") for each in specimens]
            return
        unnamed = self._signers[name].unnamed if name in self._signers else name.startswith("unnamed-")
        for each in specimens:
            hold(
                self._registry.store,
                HeldReference(self._account, name, unnamed, each.reference_id, why, each.reference),
            )
            self.receipt.held.append((each, why))


def _twins(name: str, profiles: Mapping[str, Profile], method: Method) -> list[str]:
    """Warnings of other signers who may be the same person."""
    if name not in profiles:
        return []
    own, warnings = profiles[name].distinct_references[: vetting.ANCHORS], []
    for other in sorted(profiles.keys() - {name}):
        if other.casefold() == name.casefold():
            warnings.append(f"the account has both {name} and {other}, which differ only in case, as two signers")
        if vetting.likeness(own, profiles[other].distinct_references, method).mean() >= vetting.LOOKS_ALIKE:
            warnings.append(f"{name} signs like {other}, so the limits and removal of either hold for both")
    return warnings
