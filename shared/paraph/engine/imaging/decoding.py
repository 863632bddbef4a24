"""Image files and arrays, as grey pixels the right way up."""

import io
import threading
import warnings
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from paraph.engine.arrays import Grey
from paraph.engine.imaging.sources import MAX_IMAGE_PIXELS, ImageSource, read_bytes
from paraph.errors import ImageTooLarge, UnreadableImage

FORMATS = ("TIFF", "JPEG", "PNG")
SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)
ORIENTATION_TAG, COLOUR_MAP_TAG, PHOTOMETRIC_TAG = 274, 320, 262
STRIP_OFFSETS_TAG, STRIP_SIZES_TAG = 273, 279
PDF_DPI, MAX_PDF_SIDE_PX = 200, 2800  # The length of a legal page.
_PDFIUM = threading.Lock()  # The library is not safe in two threads.
PALE_PEN = 215


@dataclass(frozen=True)
class Scan:
    pixels: Grey
    pixel_aspect: float = 1.0  # A pixel's height over its width. The dpi itself is too often wrong to use.


def decode(source: ImageSource) -> Scan:
    """The first page of a TIFF, JPEG, PNG or PDF, or an array of grey, RGB or RGBA pixels."""
    if isinstance(source, np.ndarray):
        return Scan(_to_grey(_from_array(source)))
    data = read_bytes(source)
    if data.startswith(b"%PDF-"):
        return Scan(_render_pdf(data))
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            _check_pixels(image.width * image.height)
            _check_whole(image, len(data))
            aspect = _pixel_aspect(image)
            _widen_colour_map(image)
            ImageOps.exif_transpose(image, in_place=True)
            return Scan(_to_grey(image), aspect)
    except Image.DecompressionBombError:
        raise ImageTooLarge(f"over the limit of {MAX_IMAGE_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise UnreadableImage("not a TIFF, JPEG, PNG or PDF, or cut short; convert any other kind") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, OverflowError) as error:
        raise UnreadableImage(f"damaged, cut short or in an encoding that cannot be read ({error})") from None


def encode_png(array: np.ndarray) -> bytes:
    Image.fromarray(_to_grey(_from_array(array))).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _render_pdf(data: bytes) -> Grey:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            document.init_forms()  # A signature that was drawn into a form's field shows only then.
            page = document[0]
            # A scan is often wrapped at 72 dpi, one point to a pixel, on a page that is several feet long.
            scale = min(PDF_DPI / 72, MAX_PDF_SIDE_PX / max(page.get_size()))
            return np.array(page.render(scale, grayscale=True).to_pil().convert("L"))
    except (pypdfium2.PdfiumError, ValueError) as error:
        raise UnreadableImage(f"a PDF that is damaged, empty or locked by a password ({error})") from None


def _check_pixels(count: int) -> None:
    if count > MAX_IMAGE_PIXELS:
        raise ImageTooLarge(f"{count:,} pixels is over the limit of {MAX_IMAGE_PIXELS:,}")


def _check_whole(image: Image.Image, file_size: int) -> None:
    """libtiff would print its own complaint about a missing strip, or fill in the rest of the page."""
    tags = getattr(image, "tag_v2", {})
    strips = zip(tags.get(STRIP_OFFSETS_TAG, ()), tags.get(STRIP_SIZES_TAG, ()), strict=False)
    if any(offset + size > file_size for offset, size in strips):
        raise UnreadableImage("cut short: the file ends before its pixels do")


def _from_array(array: np.ndarray) -> Image.Image:
    if not isinstance(array, np.ndarray):
        raise UnreadableImage(f"expected a path, bytes or an array, not {type(array).__name__}")
    if array.ndim < 2 or array.shape[2:] not in [(), (1,), (3,), (4,)] or not array.size:
        raise UnreadableImage(f"an array of shape {array.shape} is not a grey, RGB or RGBA image")
    _check_pixels(array.shape[0] * array.shape[1])
    if array.dtype.kind not in "buif" or not np.isfinite(array).all() or array.min() < 0:
        raise UnreadableImage("an array's pixels must be finite numbers, with 0 for black")
    pixels = array[..., 0] if array.shape[2:] == (1,) else array
    return Image.fromarray(pixels if pixels.dtype == np.uint8 and pixels.max() > 1 else _to_eight_bits(pixels))


def _to_eight_bits(pixels: np.ndarray) -> Grey:
    """Deep images fill 10, 12 or 16 bits, and floats end at 1 or 255, so the brightest pixel is taken for white."""
    return (pixels * np.float32(255 / (float(pixels.max()) or 1))).round().astype(np.uint8)


def _pixel_aspect(image: Image.Image) -> float:
    across, down = (float(dpi) for dpi in image.info.get("dpi", (0, 0)))
    if not (across > 0 and down > 0 and 0.25 <= across / down <= 4):
        return 1.0
    return down / across if image.getexif().get(ORIENTATION_TAG) in SIDEWAYS_ORIENTATIONS else across / down


def _widen_colour_map(image: Image.Image) -> None:
    """Some scanners write 8-bit values in a TIFF's 16-bit colour map, which would otherwise decode as all black."""
    colours = getattr(image, "tag_v2", {}).get(COLOUR_MAP_TAG)
    if image.mode == "P" and colours and max(colours) < 256:
        image.putpalette(np.array(colours, np.uint8).reshape(3, -1).T.tobytes())


def _to_grey(image: Image.Image) -> Grey:
    if image.mode.startswith(("I", "F")):
        pixels = np.asarray(image)
        # Pillow turns a min-is-white TIFF the right way round only up to 8 bits.
        white_is_zero = getattr(image, "tag_v2", {}).get(PHOTOMETRIC_TAG) == 0
        grey = _to_eight_bits(pixels.max() - pixels if white_is_zero else pixels.clip(0))
        return np.where(pixels == image.info.get("transparency", -1), np.uint8(255), grey)
    if image.has_transparency_data:
        image = image.convert("RGBA")
        # A pad on a dark theme draws in white, which on white paper would leave nothing.
        on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
        pale = np.asarray(on_white.convert("L")).min() > PALE_PEN and np.asarray(image.getchannel("A")).mean() < 64
        return 255 - np.asarray(image.getchannel("A")) if pale else np.asarray(on_white.convert("L"))
    return np.asarray(image.convert("L"))
