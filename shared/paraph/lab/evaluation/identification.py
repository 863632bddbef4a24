"""How often the default identifier names the right writer first, and how often it names a stranger."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraph.engine import pipeline
from paraph.engine.identifying.gallery import Searcher, Who
from paraph.engine.identifying.shortlisting import Shortlisting
from paraph.engine.methods.contract import Method
from paraph.engine.progress import Progress, silently
from paraph.engine.signers import Signer
from paraph.errors import BadDataset
from paraph.lab.evaluation.dataset import Person


@dataclass(frozen=True)
class Naming:
    """In percent. Each signature is questioned twice: with its writer in the gallery, and as a stranger without."""

    set: str
    signatures: int
    ranked_first: float  # even if too weakly to be named
    named_first: float
    named_wrongly: float
    strangers_named: float


def run_identification(
    people: Sequence[Person], method: Method, references: int, progress: Progress = silently
) -> list[Naming]:
    rng, identifier = np.random.default_rng(0), Shortlisting(method)
    shuffled = {
        Who(person.name, person.group): [person.genuine[index] for index in rng.permutation(len(person.genuine))]
        for person in people
        if len(person.genuine) > references
    }
    if len(shuffled) < 2:
        raise BadDataset(f"identification needs two writers with more than {references} genuine signatures each")
    profiles = {who: Signer(own[:references], []).profile(method) for who, own in shuffled.items()}
    summaries = {who: identifier.summarise(profile, ()) for who, profile in profiles.items()}
    everyone, ranking = Searcher(identifier, summaries), Searcher(Shortlisting(method, -np.inf), summaries)
    sets: dict[str, list[tuple[bool, ...]]] = {}
    for who in progress(list(shuffled), "Identifying"):
        others = Searcher(identifier, {other: each for other, each in summaries.items() if other != who})
        for signature in shuffled[who][references:]:
            described = pipeline.Described([pipeline.describe(signature, method)], None)
            ranked, named, stranger = (
                [(each.name, each.account) for each in searcher.candidates(described, profiles.get)[:1]]
                for searcher in (ranking, everyone, others)
            )
            case = ranked == [who], named == [who], named not in ([], [who]), bool(stranger)
            sets.setdefault(str(who.account), []).append(case)
    sets["all"] = [case for cases in sets.values() for case in cases]
    return [Naming(name, len(cases), *(100 * np.mean(cases, axis=0)).tolist()) for name, cases in sets.items()]
