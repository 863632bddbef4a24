"""Print that two images share is never evidence for the signer, and an odd reference never helps a forger."""

import cv2
import numpy as np
import pytest

import paraph
from paraph.engine import pipeline
from paraph.engine.imaging.ink import bounding_box, crop
from paraph.errors import Notice, UnusableReference
from paraph.lab.synthetic import printing
from paraph.lab.synthetic.another_day import reshaped
from paraph.lab.synthetic.samples import SampleSigner, as_group4
from paraph.lab.synthetic.writers import Forger
from tests.support.firm import people

FIELD = (260, 640)


def middle(layer, patch, rng, wander=12):
    x, y = (np.subtract(layer.shape, patch.shape) / 2 + rng.uniform(-wander, wander, 2))[::-1]
    printing.place(layer, patch, x, y)


def captions(layer, rng):
    same = np.random.default_rng(0)
    printing.place(layer, printing.text("For NORTHERN TIMBER & SONS", 19, same, "DejaVuSerif-Bold"), 90, 12)
    printing.place(layer, printing.text("Authorised Signatories", 17, same, "STIXGeneral"), 200, 222)
    layer[205:207, 20:620] = 255


def seal(layer, rng):
    patch = cv2.ellipse(np.zeros((230, 340), np.uint8), (170, 115), (162, 108), 0, 0, 360, 255, 4)
    cv2.ellipse(patch, (170, 115), (150, 96), 0, 0, 360, 255, 2)
    for row, words in enumerate(("NORTHERN", "TIMBER & SONS", "COMMON SEAL")):
        line = printing.text(words, 20, np.random.default_rng(0), "DejaVuSans-Bold")
        printing.place(patch, line, 170 - line.shape[1] / 2, 62 + 42 * row)
    middle(layer, patch, rng)


def joined_hand_stamp(layer, rng):
    """A firm's name that no cleaner could tell from handwriting."""
    name = 255 - SampleSigner(1).pixels()
    printing.place(layer, cv2.resize(name, (560, 125), interpolation=cv2.INTER_AREA), rng.uniform(30, 50), 125)


def box(layer, rng):
    cv2.rectangle(layer, (4, 4), (FIELD[1] - 5, FIELD[0] - 5), 255, 3)


def filled(form, signature, rng):
    """The field as a scanner gives it, a little askew each time."""
    layer = np.zeros(FIELD, np.uint8)
    form(layer, rng)
    if signature is not None:
        ink = 255 - crop(signature, bounding_box(signature < 128))
        scale = min(1, 480 / ink.shape[1], 165 / len(ink))
        middle(layer, cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), rng)
    askew = reshaped(255 - layer, cv2.getRotationMatrix2D((0, 0), rng.uniform(-1.5, 1.5), 1)[:, :2])
    return as_group4(np.where(askew + rng.normal(0, 8, askew.shape) < 150, 0, 255))


@pytest.mark.parametrize("form", [captions, seal, joined_hand_stamp, box])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_form_or_stamp_on_both_sides_gets_no_stranger_and_no_blank_accepted(form, count):
    rng = np.random.default_rng(0)
    for person in people().values():
        signer = paraph.enrol([filled(form, person.pixels(), rng) for _ in range(count)])
        false = [None, None, *(SampleSigner(seed).pixels() for seed in range(20, 28))]
        assert "accept" not in {paraph.verify(filled(form, each, rng), signer).decision for each in false}


def test_ink_that_the_references_share_holds_a_signature_that_it_would_carry(person):
    rng = np.random.default_rng(0)
    signer = paraph.enrol([filled(joined_hand_stamp, person.pixels(), rng) for _ in range(5)])
    forged = [filled(joined_hand_stamp, person.pixels(Forger.FLUENT), rng) for _ in range(8)]
    carried = [verdict for verdict in (paraph.verify(each, signer) for each in forged) if verdict.score > 0.9]
    assert ("unclear_signature",) in {each.reasons for each in carried}
    assert {each.decision for each in carried} == {"review"}


def under_a_large_stamp(signature):
    """A small signature on a stamp that is most of the ink."""
    page = np.pad(cv2.resize(SampleSigner(1).pixels(), (700, 160)), 40, constant_values=255)
    if signature is not None:
        small = cv2.resize(crop(signature, bounding_box(signature < 128)), (230, 70), interpolation=cv2.INTER_AREA)
        page[20:90, 280:510] = np.minimum(page[20:90, 280:510], small)
    return page


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("shorter", [0.08, 0.14, 0.2, 0.3])
def test_a_stamp_that_is_photographed_at_an_angle_is_still_shared(person, count, shorter):
    signer = paraph.enrol([under_a_large_stamp(person.pixels()) for _ in range(count)])
    corners = np.float32([[0, 0], [0, 240], [780, 0], [780, 240]])
    angle = cv2.getPerspectiveTransform(corners, corners + np.float32([[0, 0], [0, 0], [0, 120], [0, -120]]) * shorter)
    for signature in (None, *(SampleSigner(seed).pixels() for seed in range(20, 24))):
        photo = cv2.warpPerspective(under_a_large_stamp(signature), angle, (780, 240), borderValue=255)
        assert paraph.verify(photo, signer).decision == "review"


def test_a_facsimile_passes_only_whole(person):
    signer = paraph.enrol([whole := under_a_large_stamp(person.pixels())], facsimile=True)
    shown = [whole, under_a_large_stamp(None), under_a_large_stamp(SampleSigner(20).pixels())]
    turned = (reshaped(each, cv2.getRotationMatrix2D((0, 0), 2, 1)[:, :2]) for each in shown)
    assert [paraph.verify(each, signer).decision for each in turned] == ["accept", "review", "review"]


@pytest.mark.parametrize("form", [captions, box])
def test_a_signature_in_a_printed_field_is_judged_as_if_it_stood_alone(form, person, references):
    rng, signer = np.random.default_rng(0), paraph.enrol(references)
    decisions = [paraph.verify(filled(form, person.pixels(), rng), signer).decision for _ in range(8)]
    assert (decisions.count("accept") >= 6, "reject" in decisions) == (True, False)


@pytest.mark.parametrize("form", [captions, seal, box])
def test_print_alone_is_no_reference_and_no_mismatch(form, references):
    blank = filled(form, None, np.random.default_rng(0))
    with pytest.raises(UnusableReference, match="no_signature"):
        paraph.enrol([blank])
    assert paraph.verify(blank, paraph.enrol(references)).reasons == ("no_signature",)


def test_a_sealed_cheque_gets_no_stranger_and_no_blank_accepted(person):
    def sealed(*signature):
        page, layer = SampleSigner(3).cheque(*signature).bitonal(), np.zeros(FIELD, np.uint8)
        seal(layer, person.rng)
        page[-FIELD[0] - 30 : -30, -FIELD[1] :][layer > 127] = 0
        return page

    signer = paraph.enrol([sealed(person.pixels()) for _ in range(5)])
    false = [sealed(), sealed(), *(sealed(SampleSigner(seed).pixels()) for seed in range(20, 28))]
    assert "accept" not in {paraph.verify(each, signer).decision for each in false}


@pytest.mark.parametrize(
    "shown",
    [lambda grey: np.rot90(grey).copy(), lambda grey: np.vstack([grey, np.full_like(grey[:40], 255), grey[:, ::-1]])],
    ids=["on its side", "two, one above the other"],
)
def test_a_shape_that_makes_all_signatures_alike_gets_no_stranger_accepted(shown):
    wide = [person for person in map(SampleSigner, range(60)) if np.divide(*person.pixels().shape) < 0.3][:7]
    references = [pipeline.reference_signatures(shown(wide[0].pixels()))[0] for _ in range(5)]
    assert all(each.mixed or each.width > len(each.bits) * 2.5 for each in references)
    signer = paraph.Signer(references, [])
    assert "accept" not in {paraph.verify(shown(each.pixels()), signer).decision for each in wide[1:]}


@pytest.mark.parametrize("own", [2, 4])
def test_somebody_elses_signature_among_the_references_changes_no_score_and_passes_nobody(person, own):
    references, other = [person.genuine() for _ in range(own)], people()["bob"]
    with pytest.warns(Notice, match=f"no other reference is like reference {own + 1}"):
        tainted = paraph.enrol([*references, other.genuine()])
    for image in (person.genuine(), *(person.forged(forger) for forger in Forger)):
        assert paraph.verify(image, tainted) == paraph.verify(image, paraph.enrol(references))
    assert {paraph.verify(other.genuine(), tainted).reasons for _ in range(4)} == {("uncertain_match",)}


def test_someone_who_signs_in_two_ways_is_compared_with_one_at_a_time():
    full, short, _ = people().values()
    references = {form: [form.genuine() for _ in range(3)] for form in (full, short)}
    with pytest.warns(Notice, match="unlike groups"):
        signer = paraph.enrol([*references[full], *references[short]])
    for form, own in references.items():
        for image in (form.genuine(), form.forged()):
            assert paraph.verify(image, signer) == paraph.verify(image, paraph.enrol(own))


def test_of_two_unlike_references_neither_gets_a_cheque_accepted():
    ann, bob, _ = people().values()
    signer = paraph.enrol([ann.genuine(), bob.genuine()])
    assert {paraph.verify(each.genuine(), signer).decision for each in (ann, bob) * 3} == {"review"}
