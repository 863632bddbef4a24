import base64
import datetime
import io
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.errors import BadCashLetter
from paraph.formats.x9.micr import read_micr
from paraph.formats.x9.reader import Cheque, read_cheques
from paraph.formats.x9.records import read_records
from tests.support.letters import ROUTING, Item, closing, encoded, letter, opening, record, view

FORMS = [("cp037", None), ("ascii", None), ("ascii", b"\n"), ("ascii", b"\r\n"), ("cp037", b"\x25"), ("cp037", b"\n")]
FORMS += [("ascii", b"\r"), ("cp037", b"\x15"), ("cp037", b"\r\x25")]
PADDING = b"\x00\x0a\x0d\x15\x1a\x20\x25\x40"
AWKWARD_IMAGE = b"II*\0\n\r\n" + bytes(range(256)) + b"\r\n"


def read(data):
    found = list(read_cheques(io.BytesIO(data)))
    return [each for each in found if isinstance(each, Cheque)], [
        str(each) for each in found if isinstance(each, BadCashLetter)
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("padding", [b"", b"\0" * 13, b"\r\n\x1a"])
def test_each_encoding_and_framing_gives_the_front_image_untouched(form, padding):
    cheques, faults = read(encoded(letter([Item(AWKWARD_IMAGE), Item(b"second\n", 7)]), *form) + padding)
    assert [(each.image, each.amount) for each in cheques] == [(AWKWARD_IMAGE, 1250), (b"second\n", 7)]
    heading = cheques[0].heading
    assert (heading.batch, heading.date, faults) == ("121042882-20270104-A1", datetime.date(2027, 1, 4), [])


@pytest.mark.parametrize("credit", [record("61", {48: "0000000900"}), record("62", {48: "00000000000900"})])
@pytest.mark.parametrize("total", [1250, 2150])
def test_a_credit_owns_its_images_and_may_or_may_not_count(credit, total):
    cheques, faults = read(encoded([*opening(), *Item(None).records(), credit, *view(b"ticket"), *closing(total)]))
    assert ([each.image for each in cheques], faults) == ([None], [])


def test_a_return_is_no_cheque_and_unknown_records_and_unused_fields_are_passed_over():
    returned = [record("31", {32: "0000000050"}), *view(b"returned")]
    odd = [record("68", {3: "anything"}) * 3, record("26", {3: "N?"})]
    cheques, faults = read(encoded([*opening(), *returned, *Item().records(), *odd, *closing(1300)]))
    assert ([each.image for each in cheques], faults) == ([b"front"], [])


@pytest.mark.parametrize("descriptor", ["00", "0 ", " 0", "  "])
def test_the_full_front_is_found_behind_a_key_a_signature_and_a_snippet(descriptor):
    views = [*view(b"snippet", descriptor="06"), *view(b"front", "0", descriptor, key="k" * 24, signature="sig")]
    assert read(encoded([*opening(), Item().records()[0], *views, *closing(1250)]))[0][0].image == b"front"


@pytest.mark.parametrize("text", [AWKWARD_IMAGE.hex(), base64.b64encode(AWKWARD_IMAGE).decode()])
@pytest.mark.parametrize("encoding", ["ascii", "cp037"])
def test_an_image_written_as_text_is_decoded(text, encoding):
    assert read(encoded(letter([Item(text.encode(encoding))]), encoding))[0][0].image == AWKWARD_IMAGE


@pytest.mark.parametrize(
    ("control", "says"), [(record("70", {7: "000000001251"}), "1,251"), (record("70", {}), "no total")]
)
def test_a_total_that_disagrees_is_reported_with_its_position_and_loses_no_cheque(control, says):
    before = [*opening(), *Item().records()]
    cheques, (fault,) = read(encoded([*before, control, *Item().records(), closing(1250)[0], *closing(2500)[1:]]))
    assert len(cheques) == 2
    assert fault.startswith(f"record 9, at byte {len(encoded(before))}: ")
    assert says in fault


def test_one_bad_item_is_one_problem():
    items = [Item(), Item(None), Item(on_us="123*5678/0101"), Item()]
    assert [bool(each.problem) for each in read(encoded(letter(items)))[0]] == [False, True, True, False]


@pytest.mark.parametrize("form", FORMS[:3])
def test_a_file_cut_anywhere_is_reported_and_gives_only_whole_cheques(form):
    whole = encoded(letter([Item(AWKWARD_IMAGE), Item(AWKWARD_IMAGE)]), *form)
    for length in range(0, len(whole) - 60, 7):
        cheques, faults = read(whole[:length])
        assert faults, length
        assert all(each.image == AWKWARD_IMAGE for each in cheques), length


@settings(max_examples=400)
@given(
    st.sampled_from(FORMS),
    st.lists(st.tuples(st.integers(0, 1800), st.integers(0, 9), st.binary(max_size=9)), min_size=1, max_size=6),
)
def test_damage_further_on_spoils_no_cheque_before_it_and_loses_no_money_in_silence(form, edits):
    items = [Item(AWKWARD_IMAGE, 700), Item(AWKWARD_IMAGE, 30), Item(amount=4)]
    data = bytearray(encoded(letter(items), *form))
    second = len(encoded([*opening(), *items[0].records(), items[1].records()[0]], *form))
    for position, length, replacement in edits:
        data[second + position : second + position + length] = replacement
    cheques, faults = read(bytes(data))
    assert (cheques[0].image, cheques[0].amount, cheques[0].problem) == (AWKWARD_IMAGE, 700, None)
    assert faults or sum(each.amount or 0 for each in cheques) == 734


# Half of the lengths are those whose prefix is made of the bytes that pad a file.
LENGTHS = st.integers(200, 70_000) | st.lists(st.sampled_from(PADDING), min_size=2, max_size=2).map(
    lambda pair: max(200, int.from_bytes(pair))
)
FILLINGS = st.binary(min_size=1, max_size=6) | st.lists(st.sampled_from(PADDING), min_size=1, max_size=3).map(bytes)


@settings(max_examples=300)
@given(
    st.sampled_from(FORMS),
    st.lists(st.tuples(LENGTHS, LENGTHS, FILLINGS, st.text("k\n", max_size=40)), min_size=1, max_size=4),
    st.lists(st.sampled_from(PADDING), max_size=30).map(bytes),
    st.integers(1, 2),
)
def test_records_of_any_length_read_back_in_every_encoding_and_framing(form, shapes, padding, files):
    records, images = opening(), []
    for image_length, note_length, filling, key in shapes:
        size = image_length - len(view(b"", key=key)[1][0])
        images.append((b"II" + filling * size)[:size])
        records += [Item().records()[0], *view(images[-1], key=key), record("68", {}).ljust(note_length % 9000, "n")]
    records += closing(1250 * len(shapes))
    between = b"" if form[1] else padding
    data = between.join([encoded(records, *form)] * files) + padding

    written = [encoded([each], form[0])[4:] for each in records]
    assert [each.data for each in read_records(io.BytesIO(data))] == written * files
    cheques, faults = read(data)
    assert ([each.image for each in cheques], faults) == (images * files, [])


@pytest.mark.parametrize("encoding", ["ascii", "cp037"])
@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (lambda data: data, "no framing"),
        (lambda data: len(data).to_bytes(4, "little") + data, "big-endian"),
        (lambda data: (len(data) + 4).to_bytes(2) + bytes(2) + data, "not 4-byte"),
    ],
)
def test_a_file_that_is_framed_in_no_known_way_is_refused_with_that_cause(encoding, frame, cause):
    records = (encoded([each], encoding)[4:] for each in letter([Item(AWKWARD_IMAGE)]))
    cheques, (fault,) = read(b"".join(map(frame, records)))
    assert (cheques, cause in fault) == ([], True)


def test_memory_does_not_grow_with_the_file():
    file = io.BytesIO(encoded(letter([Item(bytes(10_000))] * 1000)))
    tracemalloc.start()
    assert sum(1 for _ in read_cheques(file)) == 1000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300_000


@pytest.mark.parametrize(
    ("on_us", "auxiliary", "readings"),
    [
        ("123456789/ 1220", "", [("123456789", "1220")]),
        ("209 153 53/111", "", [("20915353", "111")]),
        ("003123456101", "/004521/", [("3123456101", "4521")]),
        ("1211-1234-56789/", "77001", [("1211123456789", "77001")]),
        ("1211-1234-56789/", "", [("123456789", "1211"), ("1211123456789", None)]),
        ("123456789/1042 10", "", [("123456789", "1042")]),
        ("123456789/1042-10", "", [("123456789", "1042")]),
        ("123456789/10 1042", "", [("123456789", "1042")]),
        ("123456789/", "/1042/10", [("123456789", "1042")]),
        ("0101/12345678/", "", [("12345678", "101")]),
        ("12345678/31", "", [("12345678", None)]),
        ("12345678/01*1", "", [("12345678", None)]),
        ("000 12345678/", "", [("12345678", "0")]),
        ("1234*678/0101", "", []),
        ("", "", []),
    ],
)
def test_the_on_us_field_gives_each_possible_account_and_serial(on_us, auxiliary, readings):
    found = [each[:2] for each in read_micr(ROUTING, on_us, auxiliary)]
    assert found == [(f"{ROUTING}:{number}", serial) for number, serial in readings]


@pytest.mark.real_data
def test_real_files_give_their_cheques_and_balance(real_data):
    found = [read(path.read_bytes()) for path in sorted(real_data.glob("x9/*/*.*")) if path.suffix != ".txt"]
    assert [(len(cheques), faults) for cheques, faults in found] == [(n, []) for n in (20, 4, 4, 800, 4, 1, 1, 1)]
