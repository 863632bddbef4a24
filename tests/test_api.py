import subprocess
import sys

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import paraph
from paraph.engine.imaging.decoding import decode
from paraph.errors import BadSetting, UnusableReference
from paraph.lab.synthetic.another_day import on_another_day
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.images import BLANK, saved

METHODS = pytest.mark.parametrize("method", ["fused", "lr-bayes"])


@pytest.fixture
def signer(references):
    return paraph.enrol(references)


@METHODS
@pytest.mark.parametrize("count", [1, 5])
def test_genuine_signatures_outscore_forgeries_and_no_stranger_is_accepted(method, count):
    margins = []
    for seed in range(6):
        person = SampleSigner(seed)
        signer = paraph.enrol([person.genuine() for _ in range(count)])
        genuine, forged = (paraph.verify(image, signer, method) for image in (person.genuine(), person.forged()))
        margins.append(genuine.score - forged.score)
        assert genuine.model.startswith(method)
        assert paraph.verify(SampleSigner(seed + 100).genuine(), signer, method).decision != "accept"
    assert np.mean(margins) > 0.1


def test_a_signature_from_another_day_is_accepted_and_a_strangers_rejected(person, signer):
    decisions = [paraph.verify(on_another_day(person.pixels(), person.rng), signer).decision for _ in range(10)]
    assert decisions.count("accept") >= 7
    stranger = paraph.verify(SampleSigner(2).genuine(), signer)
    assert (stranger.decision, stranger.reasons) == ("reject", ("signature_mismatch",))


@METHODS
def test_the_order_of_references_and_their_repeats_change_nothing(person, references, signer, method):
    image, resaved = person.genuine(), saved(decode(references[0]).pixels)
    assert paraph.verify(image, paraph.enrol([*references[::-1], resaved]), method) == paraph.verify(
        image, signer, method
    )


def test_a_second_scan_of_a_reference_is_not_a_second_reference(person):
    pixels, image = person.pixels(), person.genuine()
    rescanned = paraph.enrol([pixels, cv2.resize(pixels, None, fx=1.5, fy=1.5)])
    assert paraph.verify(image, rescanned).score == pytest.approx(
        paraph.verify(image, paraph.enrol([pixels])).score, abs=0.05
    )


def test_fifty_references_tell_forgeries_no_worse_than_five():
    scores = {5: [], 50: []}
    for person in map(SampleSigner, range(5)):
        references = [person.genuine() for _ in range(50)]
        questioned = [make() for _ in range(8) for make in (person.forged, person.genuine)]
        for count, own in scores.items():
            signer = paraph.enrol(references[:count])
            own += [paraph.verify(each, signer).score for each in questioned]
    few, many = (roc_auc_score([0, 1] * 40, own) for own in scores.values())
    assert many > few - 0.01


def test_a_grey_scan_at_600_dpi_scores_like_its_bitonal_twin(person, signer):
    pixels = person.pixels()
    raw = (cv2.resize(pixels, None, fx=3, fy=3) * 0.6 + 60).astype(np.uint8)
    assert paraph.verify(saved(raw, "JPEG"), signer).score == pytest.approx(
        paraph.verify(pixels, signer).score, abs=0.05
    )


def test_the_box_is_in_the_given_image_even_with_a_region(person, signer):
    pixels = person.pixels()
    alone, page = paraph.verify(pixels, signer), np.pad(pixels, ((40, 0), (700, 0)), constant_values=255)
    page[:, :300] = 0
    within = paraph.verify(page, signer, region=(650, 10, 2000, 2000))
    assert within.box == (alone.box.x + 700, alone.box.y + 40, *alone.box[2:])
    assert within.score == alone.score


@METHODS
@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (BLANK, "no_signature"),
        (BLANK[:1, :1], "no_signature"),
        (cv2.circle(BLANK.copy(), (200, 70), 14, 0, -1), "no_signature"),
        (cv2.line(BLANK.copy(), (20, 70), (380, 80), 0, 3), "no_signature"),
        (BLANK * 0, "image_too_dark"),
        (np.random.default_rng(0).integers(0, 256, (150, 400), np.uint8), "image_too_dark"),
    ],
    ids=["blank", "one pixel", "smudge", "ruled line", "black", "noise"],
)
def test_what_cannot_be_judged_goes_to_review_with_no_score(signer, method, image, reason):
    verdict = paraph.verify(image, signer, method)
    assert (verdict.decision, verdict.score, verdict.reasons, verdict.box) == ("review", None, (reason,), None)


def test_a_high_amount_needs_a_clerk_and_leaves_the_score_alone(person, signer, monkeypatch):
    image = person.genuine()
    small, large = (paraph.verify(image, signer, amount=amount) for amount in (1_000_000, 1_000_001))
    assert (small.decision, large.decision, large.reasons, large.score) == (
        "accept",
        "review",
        ("high_value",),
        small.score,
    )
    monkeypatch.setenv("PARAPH_HIGH_VALUE_AMOUNT", "2000000")
    assert paraph.verify(image, signer, amount=1_000_001).decision == "accept"


@METHODS
def test_a_signature_like_a_known_forgery_is_not_accepted(person, references, method):
    forgery = person.pixels()
    again = np.pad(cv2.resize(forgery, None, fx=1.1, fy=1.1), 5, constant_values=255)
    verdict = paraph.verify(again, paraph.enrol(references, forgeries=[forgery]), method)
    assert verdict.decision != "accept"
    assert {"like_known_forgery", "signature_mismatch"} & set(verdict.reasons)


def test_bad_references_are_refused_by_name(person, tmp_path):
    (blank := tmp_path / "blank.png").write_bytes(saved(BLANK))
    with pytest.raises(UnusableReference, match=r"blank\.png.*no_signature"):
        paraph.enrol([person.genuine(), blank])
    with pytest.raises(paraph.ParaphError, match="reference 2"):
        paraph.enrol([person.genuine(), b"text"])
    with pytest.raises(UnusableReference, match="at least one"):
        paraph.enrol([])


def test_a_wrong_method_or_setting_is_named(person, signer, monkeypatch):
    with pytest.raises(BadSetting, match="sift"):
        paraph.verify(person.genuine(), signer, "sift")
    monkeypatch.setenv("PARAPH_MODEL", "nowhere")
    with pytest.raises(BadSetting, match="PARAPH_MODEL"):
        paraph.verify(person.genuine(), signer)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import paraph; paraph.Client", {"numpy", "celery", "boto3"}),
        ("import paraph_workers.cli", {"numpy", "celery", "redis"}),
        (
            "import paraph, paraph.lab.synthetic.samples as s; i = s.SampleSigner(1).genuine();"
            "paraph.verify(i, paraph.enrol(i))",
            {"torch", "redis", "sklearn"},
        ),
    ],
)
def test_each_door_imports_only_what_it_needs(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())


def test_a_much_broader_or_finer_pen_is_never_the_reason_for_a_reject(person, signer):
    for change, size in ((cv2.erode, 4), (cv2.erode, 3), (cv2.dilate, 2)):
        images = [change(person.pixels(), np.ones((size, size), np.uint8)) for _ in range(6)]
        assert "reject" not in {paraph.verify(each, signer).decision for each in images}
