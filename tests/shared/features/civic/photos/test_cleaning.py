import random
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from shared.core.errors import Problem
from shared.features.civic.photos.sanitiser import clean
from tests.letters import picture


def opened(data):
    return Image.open(BytesIO(clean(data).jpeg))


def saved(image, kind, **options):
    output = BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_rotation_is_applied_and_no_metadata_is_left(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "SECRET"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (12.0, 58.0, 17.0)
    image = Image.new("RGB", (80, 40), "blue")
    image.paste("red", (0, 0, 40, 40))
    data = saved(image, kind, exif=exif, comment="SECRET", xmp=b"SECRET", icc_profile=b"SECRET") + b"SECRET"

    result = opened(data)
    assert result.size == (40, 80)
    assert result.getpixel((20, 10))[0] > 200  # The red left half is now on top.
    assert [marker for marker, _ in result.applist] == ["APP0"]
    assert b"SECRET" not in clean(data).jpeg


def test_a_tag_of_the_wrong_type_costs_neither_the_photo_nor_its_rotation():
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "Phone"})
    make, width = b"\x01\x0f\x00\x02", b"\x01\x00\x00\x02"  # Each is a tag, and the type "text".
    assert opened(picture(size=(80, 40), exif=exif).replace(make, width)).size == (40, 80)


@pytest.mark.parametrize(
    ("data", "grey"),
    [
        (picture("PNG", mode="RGBA", colour=(0, 0, 0, 0)), 255),
        (picture("PNG", mode="P", colour=0, transparency=0), 255),
        (picture("PNG", mode="I;16", colour=32768), 128),
        (picture("PNG", mode="1", colour=0), 0),
        (picture("JPEG", mode="CMYK", colour=(0, 0, 0, 127)), 128),
        (picture("JPEG", mode="L", colour=128, progressive=True), 128),
        (picture("MPO", colour="grey", save_all=True, append_images=[Image.new("RGB", (9, 9))]), 128),
        (picture("WEBP", colour="grey", save_all=True, append_images=[Image.new("RGB", (64, 48))]), 128),
    ],
    ids=["alpha", "palette", "16-bit", "1-bit", "CMYK", "progressive", "phone's MPO", "animated"],
)
def test_a_picture_looks_the_same_however_it_was_saved(data, grey):
    assert opened(data).getpixel((5, 5)) == pytest.approx((grey,) * 3, abs=3)


def test_even_noise_is_stored_in_500_kb():
    noise = Image.frombytes("1", (1600, 1600), random.Random(1).randbytes(320_000))
    assert len(clean(saved(noise, "PNG")).jpeg) <= 500_000


def test_a_large_photo_is_shrunk_and_a_small_one_is_not_enlarged():
    assert opened(picture(size=(4000, 3000))).size == (1600, 1200)
    assert opened(picture(size=(5000, 1))).size == (1600, 1)
    assert opened(picture(size=(1, 1))).size == (1, 1)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "photo_format"),
        (picture("GIF"), "photo_format"),
        (picture(size=(400, 400))[:-900], "photo_damaged"),
        (picture("PNG", size=(8000, 8000), mode="1", colour=0), "photo_pixels"),
    ],
    ids=["empty", "GIF", "cut off", "too many pixels"],
)
def test_a_refusal_names_its_cause(data, code):
    with pytest.raises(Problem) as refused:
        clean(data)
    assert refused.value.code == code


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["JPEG", "PNG", "WEBP"]), st.dictionaries(st.integers(0, 999), st.integers(0, 255)))
def test_a_damaged_file_gives_a_jpeg_or_a_refusal(kind, damage):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "Phone", ExifTags.Base.XResolution: 72.0})
    data = bytearray(picture(kind, exif=exif))
    for place, byte in damage.items():
        data[place % len(data)] = byte
    try:
        assert opened(bytes(data)).format == "JPEG"
    except Problem as problem:
        assert problem.code.startswith("photo_")
