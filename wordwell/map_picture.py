"""Draws a map of words as SVG, with labels that keep out of each other's way."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

FONT, RADIUS = 12, 3.5  # in pixels, as are all sizes here
LONGEST_LABEL = 30  # characters; the dot's title has the whole word
ALL_LABELLED = 100  # points, up to which a label that fits nowhere is drawn all the same
# Paul Tol's "muted" scheme, which colour-blind readers can tell apart, and a grey.
COLOURS = "#332288 #CC6677 #117733 #DDCC77 #88CCEE #882255 #44AA99 #999933 #AA4499 #888888".split()  # noqa: SIM905
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlap(self, other: "_Box") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        return max(0, width) * max(0, min(self.bottom, other.bottom) - max(self.top, other.top))


def map_svg(points: Sequence[tuple[str, float, float, int]]) -> str:
    """Each point is a word, x and y from −1 to 1, and a cluster. Earlier points get their labels first."""
    scale = max(240, 22 * len(points) ** 0.5)
    places = [(scale * x, -scale * y) for _, x, y, _ in points]
    taken = [_Box(x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS) for x, y in places]
    dots, labels = [], []
    for (word, _, _, cluster), (x, y) in zip(points, places, strict=True):
        dots.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{RADIUS}" fill="{COLOURS[cluster % len(COLOURS)]}">'
            f"<title>{_text(word)}</title></circle>"
        )
        label = word if len(word) <= LONGEST_LABEL else word[: LONGEST_LABEL - 1] + "…"
        overlap, anchor, at, box = _best_place(label, x, y, taken)
        if not overlap or len(points) <= ALL_LABELLED:
            taken.append(box)
            base = box.bottom - FONT / 5
            labels.append(f'<text x="{at:.1f}" y="{base:.1f}" text-anchor="{anchor}">{_text(label)}</text>')
    lefts, tops, rights, bottoms = zip(*taken or [_Box(0, 0, 0, 0)], strict=True)
    left, top = min(lefts) - FONT, min(tops) - FONT
    width, height = max(rights) + FONT - left, max(bottoms) + FONT - top
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}"'
            f' {size} font-family="Helvetica, Arial, sans-serif" font-size="{FONT}">',
            f'<rect x="{left:.0f}" y="{top:.0f}" {size} fill="white"/>',
            *dots,
            *labels,
            "</svg>\n",
        ]
    )


def _best_place(label: str, x: float, y: float, taken: Sequence[_Box]) -> tuple[float, str, float, _Box]:
    """Of eight places around the dot, the first that overlaps least: by how much, its anchor, x and box."""
    width = FONT * sum(
        1 if east_asian_width(letter) in ("W", "F") or letter.isupper() else 0.58 for letter in label
    )
    width, gap = width + FONT / 3, RADIUS + 2  # with a space, so that two labels never read as one word
    around = _Box(x - gap - width, y - gap - FONT, x + gap + width, y + gap + FONT)
    near = [
        box for box in taken if box.left < around.right and box.right > around.left and box.overlap(around)
    ]
    choices = []
    for top in (y - FONT / 2, around.top, y + gap):
        for anchor, at, left in (
            ("start", x + gap, x + gap),
            ("end", x - gap, around.left),
            ("middle", x, x - width / 2),
        ):
            if anchor != "middle" or top != y - FONT / 2:
                box = _Box(left, top, left + width, top + FONT)
                choices.append((sum(map(box.overlap, near), 0.0), anchor, at, box))
    return min(choices, key=lambda choice: choice[0])


def _text(word: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", word))
