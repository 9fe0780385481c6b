"""Turns an uploaded picture into a small round PNG that holds nothing but its pixels."""

from io import BytesIO
from math import ceil, hypot

from PIL import Image, ImageChops, ImageDraw, ImageStat

from shared.core.errors import Invalid
from shared.features.civic.photos.sanitiser import upright

_SIDE = 168  # It is shown at up to 56 points, on screens of three pixels a point.
_WORKING_SIDE = 384
_MAX_MEGAPIXELS = 25
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_MARGIN = 1.08
_FAINT = 24  # Of 255. Smaller differences from the background are noise.
_PALE = 215


def badge(data: bytes) -> bytes:
    """The logo on a disc of its own, so that it shows on any page and in either theme."""
    square = _on_a_square(_pixels(data)).resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
    disc = Image.new("L", (4 * _SIDE, 4 * _SIDE))
    ImageDraw.Draw(disc).ellipse((0, 0, disc.width - 1, disc.height - 1), fill=255)
    square.putalpha(disc.reduce(4))
    output = BytesIO()
    square.quantize().save(output, "PNG", optimize=True)
    return output.getvalue()


def _pixels(data: bytes) -> Image.Image:
    too_large = Invalid(f"The picture has more than {_MAX_MEGAPIXELS} megapixels. Choose a smaller one.")
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as opened:
            if opened.width * opened.height > _MAX_MEGAPIXELS * 1_000_000:
                raise too_large
            picture = upright(opened)
            if picture.mode.startswith("I"):  # Converting 16-bit grey would clip it to white.
                picture = picture.point(lambda value: value / 256)
            picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise Invalid("This is not a whole PNG, JPEG, WebP or GIF picture.") from None
    picture.thumbnail((_WORKING_SIDE, _WORKING_SIDE))
    return picture


def _on_a_square(picture: Image.Image) -> Image.Image:
    """As large as it can be with none of it outside the circle."""
    if picture.getchannel("A").getbbox() is None:
        raise Invalid("The picture is blank.")
    background = _background(picture)
    flat = Image.new("RGB", picture.size, background)
    flat.paste(picture, mask=picture)
    difference = ImageChops.difference(flat, Image.new("RGB", flat.size, background)).point(
        lambda value: 255 * (value > _FAINT)
    )
    drawn = difference.convert("L")
    if (box := drawn.getbbox()) is None:
        return flat
    flat, drawn = flat.crop(box), drawn.crop(box)
    rows = ((y, drawn.crop((0, y, drawn.width, y + 1)).getbbox()) for y in range(drawn.height))
    radius = max(
        hypot(x - drawn.width / 2, y + 0.5 - drawn.height / 2) for y, row in rows if row for x in row[::2]
    )
    side = ceil(2 * radius * _MARGIN)
    square = Image.new("RGB", (side, side), background)
    square.paste(flat, ((side - flat.width) // 2, (side - flat.height) // 2))
    return square


def _background(picture: Image.Image) -> tuple[int, ...]:
    """The colour of the picture's own edge, or one that a cut-out logo stands out from."""
    edge = Image.new("L", picture.size)
    ImageDraw.Draw(edge).rectangle((0, 0, edge.width - 1, edge.height - 1), outline=255)
    *colour, opacity = ImageStat.Stat(picture, edge).median
    if opacity > 255 - _FAINT:
        return tuple(colour)
    [lightness] = ImageStat.Stat(picture.convert("L"), picture.getchannel("A")).mean
    return (22, 33, 32) if lightness > _PALE else (255, 255, 255)
