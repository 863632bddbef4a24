"""Accounts of ten signers, and how well bulk enrolment vets references. Questioned signatures are disturbed in turn."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.inputs import REFERENCES
from paraph.bank.judging import Matched, judge_cheque
from paraph.bank.mandates.authority import Authority
from paraph.bank.references import vetting
from paraph.engine import pipeline
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.catalogue import load_method
from paraph.engine.signers import Signer
from paraph.lab.evaluation.dataset import Person, load_dataset
from paraph.lab.evaluation.trials import disturb
from paraph.settings import load_settings

SIGNERS = 10
SETTINGS = load_settings()
METHOD = load_method(SETTINGS.method, SETTINGS.model)
rng = np.random.default_rng(0)


def described(signature: Signature, turn: int) -> pipeline.DescribedSignature:
    return pipeline.describe(Signature.of(disturb(signature, rng), signature.box) if turn % 2 else signature, METHOD)


def accepted(people: list[Person], references: int) -> dict[str, list[bool]]:
    outcomes = defaultdict(list)
    for _ in range(3):
        order = [people[index] for index in rng.permutation(len(people))]
        firm, others = order[:SIGNERS], order[SIGNERS:]
        profiles = {each.name: Signer(each.genuine[:references], []).profile(METHOD) for each in firm}
        cases = {
            "genuine": [each for person in firm for each in person.genuine[REFERENCES:]],
            "skilled": [each for person in firm for each in person.forged],
            "others": [each for person in others for each in person.genuine],
        }
        for kind, signatures in cases.items():
            for turn, index in enumerate(rng.permutation(len(signatures))[: 150 if kind == "others" else 50]):
                questioned = pipeline.Described([described(signatures[index], turn)], None)
                matched = Matched(pipeline.match(questioned, profiles, METHOD), None, Authority())
                outcomes[kind].append(judge_cheque(matched, METHOD, None, SETTINGS).decision == "accept")
    return outcomes


def vetted(person: Person, other: Person) -> tuple[float, ...]:
    own, forged, strange = (
        [described(each, turn).template for turn, each in enumerate(signatures)]
        for signatures in (person.genuine[:5], person.forged[:1], other.genuine[:3])
    )
    groups = vetting.by_writer(own + strange, range(8), METHOD)
    return (
        1 - len(vetting.trusted(own, [], METHOD)) / 5,
        4 in vetting.trusted(own[:4] + strange[:1], [], METHOD),
        4 in vetting.trusted(own[:4] + forged, [], METHOD),
        any(min(group) < 5 <= max(group) for group in groups),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = defaultdict(list)
    for person in load_dataset(parser.parse_args().folder):
        sets[person.group].append(person)
    for references in (1, REFERENCES):
        outcomes = [accepted(people, references) for people in sets.values()]
        rows = [
            (kind, sum(len(each[kind]) for each in outcomes), 100 * np.mean([np.mean(each[kind]) for each in outcomes]))
            for kind in outcomes[0]
        ]
        print(tabulate(rows, (f"{references} references", "cases", "accepted, %"), floatfmt=".2f"))
    cases = [vetted(person, people[place - 1]) for people in sets.values() for place, person in enumerate(people)]
    headers = ("genuine held", "a stranger's let in", "a skilled forgery let in", "two writers pooled")
    print(tabulate([100 * np.mean(cases, axis=0)], headers, floatfmt=".1f"))


if __name__ == "__main__":
    main()
