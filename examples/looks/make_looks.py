#!/usr/bin/env python3
"""Writes the example looks as .cube files: make_looks.py DIRECTORY"""

import itertools
import pathlib
import sys
from typing import Callable

Color = tuple[float, float, float]

SIZE = 33


def luma(color: Color) -> float:
    return 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]


def with_saturation(color: Color, amount: float) -> Color:
    gray = luma(color)
    red, green, blue = (gray + (level - gray) * amount for level in color)
    return red, green, blue


def with_contrast(color: Color, amount: float) -> Color:
    red, green, blue = (x + (x * x * (3 - 2 * x) - x) * amount for x in color)
    return red, green, blue


def teal_orange(color: Color) -> Color:
    warmth = luma(color) - 0.45
    red, green, blue = with_saturation(with_contrast(color, 0.5), 0.9)
    return red + 0.35 * warmth, green + 0.02, blue - 0.35 * warmth


def bleach(color: Color) -> Color:
    return with_saturation(with_contrast(color, 1), 0.35)


def faded(color: Color) -> Color:
    red, green, blue = with_saturation(color, 0.7)
    return 0.12 + 0.84 * red, 0.10 + 0.80 * green, 0.14 + 0.68 * blue


def write_cube(path: pathlib.Path, look: Callable[[Color], Color]) -> None:
    levels = [i / (SIZE - 1) for i in range(SIZE)]
    rows = (
        "%.5f %.5f %.5f\n" % look((red, green, blue))
        for blue, green, red in itertools.product(levels, repeat=3)
    )
    path.write_text(f'TITLE "{path.stem}"\nLUT_3D_SIZE {SIZE}\n' + "".join(rows))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for look in (teal_orange, bleach, faded):
        write_cube(pathlib.Path(sys.argv[1], look.__name__.replace("_", "-") + ".cube"), look)


if __name__ == "__main__":
    main()
