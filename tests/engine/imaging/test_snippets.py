"""Signatures that are not on a cheque: photographs, pads, negatives, cards and PDFs."""

import cv2
import numpy as np
import pytest

import paraph
from paraph.engine import pipeline
from paraph.errors import JobFailed, UnreadableImage, UnusableReference
from paraph.lab.synthetic import printing
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.firm import people
from tests.support.images import saved


def photographed(grey, light):
    large = cv2.resize(np.pad(grey, 70, constant_values=255), None, fx=2.5, fy=2.5)
    return saved(((50 + 0.65 * large) * light(*np.indices(large.shape) / max(large.shape))).astype(np.uint8), "JPEG")


def drawn(grey, colour):
    return saved(np.dstack([np.full((*grey.shape, 3), colour, np.uint8), 255 - grey]))


SETTINGS = {
    "in a shadow": lambda grey: photographed(grey, lambda y, x: np.interp(x + y, [0.5, 0.56], [0.55, 1])),
    "on a dark desk": lambda grey: saved(
        np.pad(np.pad(grey, 50, constant_values=255) // 5 * 4, 80, constant_values=45)
    ),
    "a negative": lambda grey: saved(255 - np.pad(grey, 30, constant_values=255)),
    "a white pen": lambda grey: drawn(grey, 255),
    "a blue pen": lambda grey: drawn(grey, (40, 70, 220)),
    "a scanner's edge": lambda grey: np.pad(np.pad(grey, 30, constant_values=255), ((0, 12), (0, 9))),
    "a PDF": lambda grey: saved(grey, "PDF", resolution=200),
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_setting_leaves_the_signer_accepted_and_a_stranger_not(setting, person, references):
    signer, shown = paraph.enrol(references), SETTINGS[setting]
    decisions = [paraph.verify(shown(person.pixels()), signer).decision for _ in range(6)]
    assert (decisions.count("accept") >= 4, "reject" in decisions) == (True, False)
    assert paraph.verify(shown(SampleSigner(2).pixels()), signer).decision != "accept"


def test_a_cheque_as_a_negative_gets_the_same_verdict(person, references):
    signer, cheque = paraph.enrol(references), person.cheque(person.pixels()).bitonal()
    assert paraph.verify(255 - cheque, signer) == paraph.verify(cheque, signer)


def test_a_pdf_that_is_cut_short_is_named_as_one(person):
    with pytest.raises(UnreadableImage, match="PDF that is damaged"):
        pipeline.preprocess(saved(person.pixels(), "PDF")[:200])


def page(size, lines, signatures, spots):
    layer, rng = np.zeros(size, np.uint8), np.random.default_rng(0)
    for row, words in enumerate(lines):
        printing.place(layer, printing.text(words, 16, rng, "DejaVuSans"), 50, 40 + row * (size[0] - 110) / len(lines))
    for signature, (x, y) in zip(signatures, spots, strict=False):
        cv2.rectangle(layer, (x, y), (x + 470, y + 260), 255, 2)
        ink = 255 - signature
        scale = min(1, 440 / ink.shape[1], 220 / len(ink))
        printing.place(layer, cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), x + 15, y + 20)
    return np.where(layer > 110, 0, 255).astype(np.uint8)


def card(*signatures):
    lines = ["Specimen signature card", "Account 0012345678", "Branch and sort code", "Opened on this day", "Page one"]
    return page((1000, 1450), lines, signatures, [(440, 120), (910, 120), (440, 420), (910, 640)])


def test_a_card_enrols_each_specimen_of_one_person(service, person):
    image = card(*(person.pixels() for _ in range(4)))
    signer, questioned = paraph.enrol([image]), person.genuine()
    assert (len(signer.references), service.enrol("acme", [image]).references) == (4, 4)
    service.store.delete(next(key for key in service.store.keys("_paraph/") if "/templates/" in key))
    service.new_worker()
    verdict = service.check("acme", questioned)
    assert (verdict.decision, verdict.score) == ("accept", paraph.verify(questioned, signer).score)


def test_a_card_with_little_print_enrols_both_of_its_columns(person):
    places = [(x, y) for y in (150, 450, 750) for x in (60, 850)]
    image = page((1100, 1500), ["Specimens"], [person.pixels() for _ in places], places)
    assert len(paraph.enrol([image]).references) == 6


def test_a_card_with_two_hands_needs_a_region_and_is_no_cheque(service):
    ann, bob, _ = people().values()
    image = card(ann.pixels(), ann.pixels(), bob.pixels())
    with pytest.raises(UnusableReference, match="region"):
        paraph.enrol([image])
    with pytest.raises(JobFailed, match="region"):
        service.enrol("acme", [image])
    assert service.enrol("acme", [image], region=(430, 410, 490, 280)).references == 1
    assert service.check("acme", bob.genuine()).score > 0.5
    assert service.check("acme", image).decision == "review"


def test_the_back_of_a_cheque_is_no_signature_even_if_the_holder_endorsed_it(person, references):
    back = page((600, 1400), ["Endorse here"], [person.pixels()], [(850, 60)])
    assert paraph.verify(back, paraph.enrol(references)).reasons == ("unclear_signature",)
    with pytest.raises(UnusableReference):
        paraph.enrol([back])


@pytest.mark.real_data
def test_neat_lettering_is_never_refused_as_print(real_data):
    paths = sorted(real_data.glob("signatures/train/hindi/*/genuine/*"))
    assert {pipeline.preprocess(path).problem for path in paths} == {None}
