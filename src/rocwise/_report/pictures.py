"""Matplotlib's figures as SVG that can share a page."""

import hashlib
import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from rocwise._figures.canvas import own_axes, plain_text, svg_of
from rocwise._figures.style import dashes_of, legend_entries, title_of
from rocwise._report.content import LegendEntry, Picture, Span

SIZES = {"third": (3.7, 3.4), "half": (4.5, 3.8)}
PIXELS_AN_INCH = 114
_REFERENCE = re.compile(r"(?<=#)[\w-]+(?=\)?$)")
_SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+")
_FONT_FAMILY = re.compile(r"font-family:[^;]*;?")


def picture(
    draw: Callable[[Axes], Any],
    caption: str = "",
    span: Span = "third",
    *,
    title: str | None = None,
    size: tuple[float, float] | None = None,
    has_names: bool = False,
) -> Picture:
    """Draw a figure, and take from it the title and legend that the page sets as text.

    One that `has_names` along an axis is laid out around them.
    """
    size = size or SIZES[span]
    ax = own_axes(size, laid_out=has_names)
    draw(ax)
    plain_text(ax)
    title = title or title_of(ax)
    ax.set_title("", loc="center")
    figure = ax.figure.figure
    figure.set_frameon(False)
    ax.patch.set_visible(False)
    document, box = svg_of(figure)
    (left, right), (bottom, top) = ax.bbox.intervalx, figure.bbox.height - ax.bbox.intervaly
    gaps = top - box.y0, box.x1 - right, box.y1 - bottom, left - box.x0
    legend = [_entry(artist) for artist in legend_entries(ax)]
    inset = " ".join(f"{share:.2%}" for share in np.divide(gaps, [box.height, box.width] * 2))
    svg, widest = _inline(document, box, title), round(size[0] * PIXELS_AN_INCH)
    return Picture(title, svg, legend, caption, span, inset, widest)


def _entry(artist: Any) -> LegendEntry:
    label = str(artist.get_label())
    if not isinstance(artist, Line2D):
        colour = to_hex(artist.get_facecolor()[0], keep_alpha=True)
        return LegendEntry(label, "point" if isinstance(artist, PathCollection) else "area", colour)
    colour, width = to_hex(artist.get_color()), 1.3 * artist.get_linewidth()
    if artist.get_linestyle() == "None":
        return LegendEntry(label, "point", colour)
    dashes = " ".join(f"{length * width:.3g}" for length in dashes_of(artist))
    return LegendEntry(label, "line", colour, round(width, 2), dashes or "none")


def _tidy(element: ElementTree.Element, prefix: str) -> list[str]:
    """Shorten an element's attributes, and return the ids that they refer to."""
    element.tag = element.tag.rpartition("}")[2]
    element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
    targets = []
    for name, value in element.items():
        if name in ("href", "clip-path") and (target := _REFERENCE.search(value)):
            targets.append(target[0])
            element.set(name, value.replace("#", f"#f{prefix}"))
        elif name in ("d", "x", "y"):
            element.set(name, " ".join(_SPARE_DIGITS.sub("", value).split()))
        elif name == "style":
            element.set(name, _FONT_FAMILY.sub("", value).replace(": ", ":"))
    return targets


def _prune(element: ElementTree.Element) -> None:
    """Drop the children that draw nothing, the groups that add nothing, and white space."""
    children: list[ElementTree.Element] = []
    for child in element:
        if child.tag == "g" and not child.attrib:
            children.extend(child)
        elif child.tag not in ("metadata", "style"):
            children.append(child)
    element[:], element.tail = children, None
    if element.tag not in ("text", "tspan") or len(element):
        element.text = None


def _inline(document: str, box: Bbox, title: str) -> Markup:
    """Keep what draws. Ids become unique in the page, and text takes the page's font."""
    root = ElementTree.fromstring(document)
    prefix = hashlib.sha256(document.partition("</metadata>")[2].encode()).hexdigest()[:8]
    referred_to = {name for element in root.iter() for name in _tidy(element, prefix)}
    for element in reversed(list(root.iter())):
        if (name := element.attrib.pop("id", "")) in referred_to:
            element.set("id", f"f{prefix}{name}")
        _prune(element)
    view = " ".join(f"{points:.4g}" for points in box.bounds)
    root.attrib = {"viewBox": view, "role": "img", "aria-label": title}
    return Markup(ElementTree.tostring(root, encoding="unicode"))
