import numpy as np
import pytest

import paraph
from paraph.bank import directory
from paraph.bank.accounts.layout import GALLERIES
from paraph.engine.features.extractors import EXTRACTORS
from paraph.errors import BadSetting, UnfitGallery
from paraph.lab.synthetic.samples import SampleSigner
from tests.support.images import BLANK

SEEDS = (1, 4, 8, 11)


@pytest.fixture
def crowd():
    return {str(seed): SampleSigner(seed) for seed in SEEDS}


@pytest.fixture
def gallery(crowd):
    return paraph.Gallery({name: paraph.enrol([each.genuine() for _ in range(5)]) for name, each in crowd.items()})


@pytest.fixture
def bank(service, crowd):
    for name, each in crowd.items():
        service.enrol(name, [each.genuine() for _ in range(5)])


def names(candidates):
    return [each.account or each.name for each in candidates]


@pytest.mark.parametrize("method", ["verifier", *EXTRACTORS])
def test_each_identifier_names_the_writer_first(crowd, gallery, method):
    assert [names(paraph.identify(each.genuine(), gallery, method))[:1] for each in crowd.values()] == [
        [n] for n in crowd
    ]


def test_a_stranger_a_blank_and_an_empty_gallery_give_nothing(gallery, person):
    assert paraph.identify(SampleSigner(3).genuine(), gallery) == paraph.identify(BLANK, gallery) == []
    assert paraph.identify(person.genuine(), paraph.Gallery()) == []


def test_signers_come_and_go(crowd, gallery):
    image, signer = crowd["4"].genuine(), gallery.pop("4")
    assert paraph.identify(image, gallery) == []
    gallery["back"] = signer
    assert names(paraph.identify(image, gallery)) == ["back"]


def test_a_wrong_method_or_too_small_a_gallery_is_said(gallery, person):
    with pytest.raises(BadSetting, match="surf"):
        paraph.identify(person.genuine(), gallery, "turf")
    with pytest.raises(UnfitGallery, match="two signers"):
        paraph.identify(person.genuine(), paraph.Gallery({"one": gallery["1"]}), "orb")


@pytest.mark.parametrize("name", EXTRACTORS)
def test_an_extractor_gives_unit_descriptors_and_bears_a_dot(name, person):
    template = EXTRACTORS[name](ink := (person.pixels() < 128).view(np.uint8))
    assert np.linalg.norm(template.keypoints.descriptors, axis=1) == pytest.approx(1, abs=1e-4)
    assert np.median(template.in_ink(template.keypoints.points), axis=0) / ink.shape[::-1] == pytest.approx(
        0.5, abs=0.3
    )
    dot = EXTRACTORS[name](np.ones((1, 1), np.uint8)).keypoints
    assert dot.descriptors.shape == (len(dot.points), template.keypoints.descriptors.shape[1])


@pytest.mark.usefixtures("bank")
@pytest.mark.parametrize("identifier", ["verifier", "fast"])
def test_a_worker_sees_signers_come_and_go(service, crowd, identifier):
    service.new_worker(identifier=identifier)
    assert names(service.identify(crowd["4"].genuine()))[:1] == ["4"]
    service.enrol("new", [(newcomer := SampleSigner(38)).genuine() for _ in range(5)])
    service.amend("4").set_signer("holder", may_sign=False)
    service.registry.delete("8")
    assert names(service.identify(newcomer.genuine()))[:1] == ["new"]
    assert not {"4", "8"} & {name for gone in "48" for name in names(service.identify(crowd[gone].genuine()))}
    service.lose_redis()
    assert names(service.identify(crowd["11"].genuine()))[:1] == ["11"]


@pytest.mark.usefixtures("bank")
def test_a_new_worker_starts_from_the_saved_gallery_which_keeps_no_deleted_customer(service, crowd, monkeypatch):
    monkeypatch.setattr(directory, "SAVE_AFTER", 1)
    service.identify(BLANK)
    service.new_worker()
    with monkeypatch.context() as patch:
        patch.delattr(directory.Directory, "_take_in")
        assert names(service.identify(crowd["4"].genuine())) == ["4"]
    service.registry.delete("4")
    assert list(service.store.keys(GALLERIES)) == []
