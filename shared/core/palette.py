"""A desk's colour, turned into shades that stay readable in the light and the dark theme."""

import colorsys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

USUAL = "#0b6b62"

_CONTRAST = 5  # WCAG AA asks for 4.5. The rest allows for the tint under a pointer.
_TINT = 0.11
_STEPS = 100

_Rgb = tuple[float, ...]


@dataclass(frozen=True)
class Shades:
    """Named as the variables in base.css."""

    accent: str
    accent_soft: str
    on_accent: str


@dataclass(frozen=True)
class Palette:
    light: Shades
    dark: Shades

    @property
    def css(self) -> str:
        light, dark = (
            ";".join(f"--{name.replace('_', '-')}:{value}" for name, value in vars(shades).items())
            for shades in (self.light, self.dark)
        )
        return f":root{{{light}}}@media(prefers-color-scheme:dark){{:root{{{dark}}}}}"


@lru_cache(maxsize=64)
def of(colour: str) -> Palette:
    # The backgrounds are those of base.css. Text has the least contrast on the sunken one.
    return Palette(
        light=_shades(colour, towards=0, surface="#ffffff", sunken="#edf1f1", on_accent="#ffffff"),
        dark=_shades(colour, towards=1, surface="#151d1d", sunken="#222d2c", on_accent="#0e1414"),
    )


def _shades(colour: str, towards: float, surface: str, sunken: str, on_accent: str) -> Shades:
    """The nearest shade of the colour that can be read. Black or white always can."""
    candidates = (Shades(each, _tinted(surface, each), on_accent) for each in _fading(colour, towards))
    return next(
        shades
        for shades in candidates
        if all(_contrast(shades.accent, behind) >= _CONTRAST for behind in (sunken, shades.accent_soft))
    )


def _fading(colour: str, towards: float) -> Iterator[str]:
    hue, lightness, saturation = colorsys.rgb_to_hls(*_rgb(colour))
    for step in range(_STEPS + 1):
        yield _hex(colorsys.hls_to_rgb(hue, lightness + (towards - lightness) * step / _STEPS, saturation))


def _tinted(surface: str, colour: str) -> str:
    return _hex(tuple(a + (b - a) * _TINT for a, b in zip(_rgb(surface), _rgb(colour), strict=True)))


def _contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _rgb(colour))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _rgb(colour: str) -> _Rgb:
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))


def _hex(rgb: _Rgb) -> str:
    return "#" + bytes(round(channel * 255) for channel in rgb).hex()
