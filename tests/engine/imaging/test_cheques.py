"""Generated cheques of many designs. The share that must pass allows for designs that bury the signature in print."""

import csv
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

import paraph
from paraph.engine import pipeline
from paraph.engine.imaging.ink import crop
from paraph.errors import UnusableReference
from paraph.lab.synthetic.samples import SampleSigner, as_group4
from tests.support.images import saved

DESIGNS = range(200, 212)


@cache
def signed(seed):
    person = SampleSigner(seed)
    return person.cheque(person.pixels(), cluttered=True)


def overlap(one, other):
    (ax, ay, aw, ah), (bx, by, bw, bh) = one, other
    shared = max(0, min(ax + aw, bx + bw) - max(ax, bx)) * max(0, min(ay + ah, by + bh) - max(ay, by))
    return shared / (aw * ah + bw * bh - shared)


def moved(matrix, size, outside):
    """A way of feeding a cheque through a scanner, as a function of the image."""

    def feed(image):
        height, width = image.shape
        flags = {"borderValue": outside, "flags": cv2.INTER_LINEAR}
        return cv2.warpPerspective(image, np.array(matrix(width, height), float), size(width, height), **flags)

    return feed


def turned(degrees, outside):
    def matrix(width, height):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        return np.vstack([turn + np.array([[0, 0, 80], [0, 0, 120]]), [0, 0, 1]])

    return lambda image, paper=True: moved(matrix, lambda w, h: (w + 160, h + 240), outside if paper else 0)(image)


def photographed(image, paper=True):
    tilt = [[1.3, 0.08, 120], [-0.04, 1.25, 260], [0.00004, 0.00005, 1]]
    picture = moved(lambda *_: tilt, lambda *_: (2400, 1400), 40 * paper)(image)
    return (picture * np.linspace(0.55, 1, 2400)).astype(np.uint8) if paper else picture


FEEDS = {
    "as it is": lambda image, paper=True: image,
    "upside down": lambda image, paper=True: image[::-1, ::-1].copy(),
    "sideways": lambda image, paper=True: np.rot90(image).copy(),
    "skewed": turned(4, outside=255),
    "black margin": turned(-3, outside=0),
    "100 dpi": lambda image, paper=True: cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    "600 dpi": lambda image, paper=True: cv2.resize(image, None, fx=3, fy=3),
    "phone": photographed,
}


@pytest.mark.parametrize("feed", FEEDS)
def test_the_box_is_on_the_signature_in_the_image_as_given(feed):
    hits = 0
    for cheque in map(signed, DESIGNS):
        truth = np.zeros_like(cheque.handwriting)
        crop(truth, cheque.boxes[0])[:] = crop(cheque.handwriting, cheque.boxes[0])
        image = cheque.pixels if feed in ("100 dpi", "600 dpi", "phone") else cheque.bitonal()
        found = pipeline.preprocess(FEEDS[feed](image)).signatures
        hits += len(found) == 1 and overlap(found[0].box, cv2.boundingRect(FEEDS[feed](truth, paper=False))) > 0.6
    assert hits >= len(DESIGNS) - 2


def test_cleaning_keeps_the_strokes_and_drops_the_print():
    kept, stray = [], []
    for cheque in map(signed, DESIGNS):
        bitonal = cheque.bitonal()
        found = pipeline.preprocess(bitonal).signatures[0]
        written = cv2.dilate(crop(cheque.handwriting, found.box), np.ones((3, 3), np.uint8)) > 0
        if found.ink.shape == written.shape:
            kept.append(found.ink[(crop(cheque.handwriting, found.box) > 200) & (crop(bitonal, found.box) == 0)].mean())
            stray.append(1 - written[found.ink > 0].mean())
    assert len(kept) > len(DESIGNS) / 2
    assert np.median(kept) > 0.97
    assert np.median(stray) < 0.03


@pytest.mark.parametrize("seed", DESIGNS)
def test_the_holders_own_hand_elsewhere_on_an_unsigned_cheque_is_no_signature(seed):
    cheque = SampleSigner(seed).cheque(cluttered=True)
    assert [pipeline.preprocess(image).problem for image in (cheque.pixels, cheque.bitonal())] == ["no_signature"] * 2


@pytest.mark.parametrize("stacked", [False, True])
def test_two_signatures_are_found_apart(stacked):
    hits = 0
    for seed in DESIGNS:
        cheque = SampleSigner(seed).cheque(SampleSigner(1).pixels(), SampleSigner(2).pixels(), stacked=stacked)
        boxes = [each.box for each in pipeline.preprocess(cheque.bitonal()).signatures]
        hits += len(boxes) == 2 and all(overlap(*pair) > 0.5 for pair in zip(boxes, cheque.boxes, strict=True))
    assert hits >= len(DESIGNS) - 2


def test_a_cheque_with_two_signatures_is_no_reference_without_a_region(person):
    cheque = person.cheque(person.pixels(), SampleSigner(2).pixels())
    with pytest.raises(UnusableReference, match="more than one"):
        paraph.enrol([cheque.bitonal()])
    assert overlap(pipeline.reference_signature(cheque.bitonal(), cheque.boxes[1]).box, cheque.boxes[1]) > 0.8


def test_a_region_overrides_the_search(person, references):
    image = person.cheque().bitonal()
    image[20:190, 380:900] = cv2.resize(person.pixels(), (520, 170), interpolation=cv2.INTER_NEAREST)
    verdict = paraph.verify(image, paraph.enrol(references), region=(370, 10, 540, 190))
    assert overlap(verdict.box, (380, 20, 520, 170)) > 0.7


def test_enrolled_from_cheques_only_the_signature_counts_and_not_the_design(person):
    signer = paraph.enrol([person.cheque_file(person.pixels()) for _ in range(5)])
    own, other = (paraph.verify(person.cheque_file(each.pixels()), signer) for each in (person, SampleSigner(2)))
    assert own.score > 0.5
    assert other.decision == "reject"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda image, box: (225 + image * 0.1).astype(np.uint8), "image_too_faint"),
        (
            lambda image, box: cv2.resize(image, None, fx=0.36, fy=0.36, interpolation=cv2.INTER_AREA),
            "image_too_coarse",
        ),
        (lambda image, box: image[:, : box.x + box.width // 2], "image_clipped"),
        (
            lambda image, box: cv2.erode(cv2.threshold(image, 200, 255, 0)[1], np.ones((25, 25), np.uint8)),
            "image_too_dark",
        ),
    ],
    ids=["faint", "coarse", "clipped", "dark"],
)
def test_an_image_too_poor_to_judge_is_review_with_its_own_reason(person, references, spoil, reason):
    cheque = person.cheque(person.pixels())
    verdict = paraph.verify(spoil(cheque.pixels, cheque.boxes[0]), paraph.enrol(references))
    assert (verdict.decision, verdict.reasons) == ("review", (reason,))


def test_a_cheque_too_small_to_be_recognised_is_not_matched_whole(person):
    thumbnail = cv2.resize(person.cheque(person.pixels()).bitonal(), (290, 130), interpolation=cv2.INTER_NEAREST)
    with pytest.raises(UnusableReference):
        paraph.enrol([thumbnail])


@pytest.mark.parametrize("seed", [2, 3, 12, 20])
def test_a_faint_signature_in_many_pieces_is_still_a_signature(seed):
    pixels = SampleSigner(seed).pixels()
    pixels[::14] = pixels[:, ::14] = 255
    assert pipeline.preprocess(pixels).problem is None


def test_one_cheque_saved_in_any_form_gets_one_decision(person, references):
    signer = paraph.enrol([*references, *(person.genuine() for _ in range(5))])
    for author, expected in ((person, "accept"), (SampleSigner(2), "reject")):
        cheque = person.cheque(author.pixels())
        grey = Image.fromarray(cheque.pixels)
        forms = [
            as_group4(cheque.bitonal()),
            saved(grey.convert("CMYK"), "JPEG"),
            saved(grey.convert("RGB"), "TIFF", compression="jpeg"),
            saved(grey.resize((grey.width * 3, grey.height * 3)), "JPEG", dpi=(72, 72)),
            saved(grey.resize((grey.width, grey.height * 2)), "TIFF", dpi=(200, 400)),
            saved(cheque.pixels.astype(np.uint16) * 257),
        ]
        assert [paraph.verify(each, signer).decision for each in forms] == [expected] * len(forms)


@pytest.mark.real_data
def test_real_cheques_give_their_signature_and_real_blanks_none(real_data):
    for row in csv.DictReader((real_data / "cheques/boxes.csv").read_text().splitlines()):
        (found,) = pipeline.preprocess(real_data / "cheques" / row["file"]).signatures
        assert overlap(found.box, [int(row[name]) for name in ("x", "y", "width", "height")]) > 0.1, row["file"]
    for path in real_data.glob("blanks/*.jpg"):
        bitonal = cv2.adaptiveThreshold(cv2.imread(str(path), 0), 255, cv2.ADAPTIVE_THRESH_MEAN_C, 0, 41, 28)
        assert [pipeline.preprocess(each).problem for each in (path, bitonal)] == ["no_signature"] * 2, path.name
