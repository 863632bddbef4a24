import numpy as np
import pytest

import paraph
from paraph.lab.synthetic.samples import SampleSigner
from paraph.lab.synthetic.scanning import Pen, scan, with_print_remains
from paraph.lab.synthetic.writers import Forger


def test_a_seed_fixes_the_images_and_no_two_signatures_are_the_same():
    first, second = SampleSigner(5), SampleSigner(5)
    assert first.genuine() == second.genuine() != first.genuine()


@pytest.mark.parametrize("forger", Forger)
def test_each_forger_is_worse_than_the_writer_and_better_than_a_stranger(forger):
    scores = []
    for seed in range(8):
        person = SampleSigner(seed)
        signer = paraph.enrol([person.genuine() for _ in range(3)])
        images = (person.genuine(), person.forged(forger), SampleSigner(seed + 50).genuine())
        scores.append([paraph.verify(image, signer).score for image in images])
    genuine, forged, stranger = np.mean(scores, axis=0)
    assert genuine > forged > stranger


def test_print_remains_change_a_small_part_of_a_signature(person):
    image = scan(person.writer.years_later(5, person.rng).sign(person.rng), Pen.invent(person.rng), person.rng)
    changed = [np.mean(with_print_remains(image, person.rng) != image) for _ in range(10)]
    assert 0 < max(changed) < 0.02
