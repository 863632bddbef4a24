import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from paraph.engine import pipeline
from paraph.engine.imaging.decoding import decode
from paraph.engine.imaging.sources import MAX_IMAGE_BYTES
from paraph.errors import ImageTooLarge, MissingImage, UnreadableImage
from paraph.lab.synthetic.samples import SampleSigner, as_group4
from tests.support.images import saved

PIXELS = SampleSigner(1).pixels()
GREY, BITONAL = Image.fromarray(PIXELS), Image.fromarray(PIXELS > 0)
ON_GLASS = np.dstack([np.zeros((*PIXELS.shape, 3), np.uint8), 255 - PIXELS])


def oriented(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif


SAME_PIXELS = {
    "group 3": saved(BITONAL, "TIFF", compression="group3"),
    "group 4": as_group4(PIXELS),
    "group 4, min-is-white": saved(BITONAL, "TIFF", compression="group4", tiffinfo={262: 0}),
    "group 4, bits reversed": saved(BITONAL, "TIFF", compression="group4", tiffinfo={266: 2}),
    "LZW": saved(GREY, "TIFF", compression="tiff_lzw"),
    "front page first": saved(GREY, "TIFF", save_all=True, append_images=[Image.new("L", (9, 9))]),
    "16 bits": saved(PIXELS.astype(np.uint16) * 257),
    "12 bits in 16": saved(PIXELS.astype(np.uint16) * 16, "TIFF"),
    "16 bits, min-is-white": saved((255 - PIXELS).astype(np.uint16) * 257, "TIFF", tiffinfo={262: 0}),
    "palette": saved(GREY.convert("RGB").quantize(2)),
    "CMYK": saved(GREY.convert("CMYK"), "TIFF"),
    "transparent paper": saved(ON_GLASS),
    "upside down by EXIF": saved(GREY.rotate(180), exif=oriented(3)),
    "sideways by TIFF tag": saved(GREY.rotate(90, expand=True), "TIFF", compression="tiff_lzw", exif=oriented(6)),
    "array": PIXELS,
    "boolean array": PIXELS > 0,
    "float array": PIXELS / 255,
    "RGB array": np.dstack([PIXELS] * 3),
    "RGBA array": ON_GLASS,
}


@pytest.mark.parametrize("form", SAME_PIXELS)
def test_every_lossless_form_gives_the_same_pixels(form):
    assert np.array_equal(decode(SAME_PIXELS[form]).pixels, PIXELS)


def test_unequal_dpi_is_squared_and_the_box_stays_in_the_given_pixels():
    tall = saved(np.repeat(PIXELS, 2, axis=0), "TIFF", dpi=(200, 400))
    (found,), (plain,) = pipeline.preprocess(tall).signatures, pipeline.preprocess(PIXELS).signatures
    assert found.digest == plain.digest
    assert found.box == (plain.box.x, 2 * plain.box.y, plain.box.width, 2 * plain.box.height)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_file_cut_short_is_refused(kind):
    whole = saved(GREY, kind)
    with pytest.raises(UnreadableImage, match="cut short"):
        decode(whole[: len(whole) // 2])


@pytest.mark.parametrize("source", [b"", b"%PDF-1.7", np.zeros(5), np.zeros((0, 9)), np.full((9, 9), np.nan), None, 7])
def test_what_is_not_an_image_is_refused(source):
    with pytest.raises(UnreadableImage):
        decode(source)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(MissingImage):
        decode(tmp_path / "absent.tif")
    with pytest.raises(UnreadableImage, match="directory"):
        decode(tmp_path)


@pytest.mark.parametrize("side", [9000, 100_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    png = saved(GREY)
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(ImageTooLarge):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_too_many_bytes_are_refused_unread(tmp_path):
    with (path := tmp_path / "huge.tif").open("wb") as file:
        file.truncate(MAX_IMAGE_BYTES + 1)
    with pytest.raises(ImageTooLarge):
        decode(path)


@given(st.sampled_from([as_group4(PIXELS), saved(GREY), saved(GREY, "JPEG")]), st.data())
def test_a_mangled_file_decodes_or_is_refused_but_never_crashes(original, data):
    mangled = bytearray(original)
    for position, value in data.draw(st.lists(st.tuples(st.integers(-150, 150), st.integers(0, 255)), max_size=6)):
        mangled[position] = value
    with suppress(UnreadableImage, ImageTooLarge):
        assert decode(mangled).pixels.ndim == 2


@pytest.mark.real_data
def test_other_libraries_sample_files_are_read(real_data):
    refused = []
    for path in sorted(real_data.glob("formats/*/*.*")):
        try:
            assert path.suffix == ".txt" or decode(path).pixels.max() > 0, path.name
        except UnreadableImage:
            refused.append(path.name)
    assert refused == ["grayscale-old-style-jpeg.tiff"]
