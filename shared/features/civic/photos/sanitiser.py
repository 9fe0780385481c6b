"""Turns an uploaded file into a small, upright JPEG that holds nothing but its pixels."""

from dataclasses import dataclass
from io import BytesIO

from PIL import ExifTags, Image, UnidentifiedImageError

from shared.core.errors import Problem

MAX_MEGAPIXELS = 25
MAX_JPEG_MEGAPIXELS = 65  # It is decoded at a fraction of its size, and so takes far less memory.
MAX_STORED_BYTES = 500_000

_FORMATS = ("JPEG", "PNG", "WEBP")
# The longest side and the quality, tried in turn. The last fits even pure noise.
_STEPS = ((1600, 82), (1600, 65), (1200, 65), (800, 60))
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Cleaned:
    jpeg: bytes
    width: int
    height: int


def clean(data: bytes) -> Cleaned:
    picture = _pixels(data)
    for side, quality in _STEPS:
        picture.thumbnail((side, side))
        output = BytesIO()
        picture.save(output, "JPEG", quality=quality, optimize=True)
        if output.tell() <= MAX_STORED_BYTES:
            break
    return Cleaned(output.getvalue(), *picture.size)


def upright(picture: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also writes the other tags anew, and fails on one of the wrong type."""
    turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    return picture if turn is None else picture.transpose(turn)


def _pixels(data: bytes) -> Image.Image:
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as opened:
            limit = MAX_MEGAPIXELS if opened.format in ("PNG", "WEBP") else MAX_JPEG_MEGAPIXELS
            if opened.width * opened.height > limit * 1_000_000:
                raise Problem(400, "photo_pixels", megapixels=limit)
            return _flattened(opened)
    except Image.DecompressionBombError:
        raise Problem(400, "photo_pixels", megapixels=MAX_MEGAPIXELS) from None
    except UnidentifiedImageError:
        raise Problem(415, "photo_format") from None
    except (OSError, SyntaxError, ValueError):
        raise Problem(400, "photo_damaged") from None


def _flattened(picture: Image.Image) -> Image.Image:
    """Paint the picture on a new white one: that way no metadata of any kind can come along."""
    side = _STEPS[0][0]
    scale = min(1, side / max(picture.size))
    picture.draft(None, (max(1, int(picture.width * scale)), max(1, int(picture.height * scale))))
    picture = upright(picture)
    if picture.mode.startswith("I"):  # Converting 16-bit grey would clip it to white.
        picture = picture.point(lambda value: value / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((side, side))
    canvas = Image.new("RGB", picture.size, "white")
    canvas.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return canvas
