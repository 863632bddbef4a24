"""How many copies of a reference `paraph.verify` catches, and how many genuine signatures it takes for copies."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from tabulate import tabulate

import paraph
from benchmarks.inputs import REFERENCES, accounts_in
from paraph.engine.imaging.decoding import decode
from tests.support.copying import COPIES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    rng, verdicts = np.random.default_rng(0), defaultdict(list)
    with accounts_in(parser.parse_args().folder) as accounts:
        for account in accounts:
            signer = paraph.enrol(references := account.genuine[:REFERENCES])
            for kind, forge in COPIES.items():
                verdicts[kind] += [paraph.verify(forge(decode(path).pixels, rng), signer) for path in references]
            for path in account.genuine[REFERENCES:]:
                verdicts["genuine"].append(verdict := paraph.verify(path, signer))
                if "copied_signature" in verdict.reasons:
                    print("flagged:", path)
    rows = [
        (
            kind,
            len(own),
            *100 * np.mean([("copied_signature" in v.reasons, v.decision == "accept") for v in own], axis=0),
        )
        for kind, own in verdicts.items()
    ]
    print(tabulate(rows, ("", "cases", "flagged, %", "accepted, %"), floatfmt=".2f"))


if __name__ == "__main__":
    main()
