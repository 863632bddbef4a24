import numpy as np
import pytest

import paraph
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.copying import COPIES


@pytest.mark.parametrize("kind", COPIES)
@pytest.mark.parametrize("method", ["fused", "lr-bayes"])
def test_a_copy_of_a_reference_is_never_accepted(person, kind, method):
    signer = paraph.enrol(references := [person.pixels() for _ in range(3)])
    verdict = paraph.verify(COPIES[kind](references[1], np.random.default_rng(4)), signer, method)
    assert "copied_signature" in verdict.reasons
    assert verdict.decision != "accept"


def test_a_copy_that_has_lost_an_end_is_still_a_copy(person):
    signer = paraph.enrol(references := [person.pixels() for _ in range(3)])
    cut = references[0][:, : round(0.85 * references[0].shape[1])]
    assert (
        "copied_signature" in paraph.verify(COPIES["turned and resized"](cut, np.random.default_rng(0)), signer).reasons
    )


def test_a_fresh_signature_is_no_copy():
    for person in map(SampleSigner, range(12)):
        signer = paraph.enrol([person.genuine() for _ in range(5)])
        assert "copied_signature" not in paraph.verify(person.genuine(), signer).reasons


def test_a_facsimile_is_expected_to_be_a_copy(person):
    copy = COPIES["printed and scanned"](stamp := person.pixels(), np.random.default_rng(0))
    assert paraph.verify(copy, paraph.enrol([stamp], facsimile=True)).decision == "accept"
