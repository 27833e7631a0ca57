"""A figure as lines, boxes and words, and that figure as SVG or PDF. The origin is at the top left."""

from dataclasses import dataclass
from functools import cache
from html import escape
from typing import Any, Literal

Point = tuple[float, float]
# In the page these two follow the theme. In a file they are black and light grey.
INK, FAINT = "ink", "faint"
FONT_SIZE = 10
CHARACTER = 0.6 * FONT_SIZE  # no less than a lower-case letter's mean width in the fonts used
_DASHES = (5, 3)


@dataclass(frozen=True)
class Line:
    points: list[Point]
    colour: str = INK
    width: float = 1
    dashed: bool = False


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    colour: str
    radius: float = 0


@dataclass(frozen=True)
class Text:
    """The PDF's font has only Latin letters, so figures hold names from params.yaml and never a label."""

    x: float
    y: float
    words: str
    anchor: Literal["start", "middle", "end"] = "start"
    upright: bool = False


Shape = Line | Box | Text


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    width: float
    height: float
    shapes: list[Shape]
    notes: tuple[str, ...] = ()


def as_svg(figure: Figure) -> str:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {figure.width:g} {figure.height:g}" '
        f'role="img" aria-label="{escape(figure.title)}" font-family="sans-serif" font-size="{FONT_SIZE}">'
    )
    return "\n".join([head, *map(_element, figure.shapes), "</svg>", ""])


def _element(shape: Shape) -> str:
    def paint(what: str, colour: str) -> str:
        faint = ' opacity=".15"' * (colour == FAINT)
        return f'{what}="{"currentColor" if colour in (INK, FAINT) else colour}"{faint}'

    match shape:
        case Line(points, colour, width, dashed):
            dashes = ' stroke-dasharray="{} {}"'.format(*_DASHES) * dashed
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            stroke = f'{paint("stroke", colour)} stroke-width="{width}"{dashes}'
            return f'<polyline points="{path}" fill="none" {stroke}/>'
        case Box(x, y, width, height, colour, radius):
            size = f'width="{width:.1f}" height="{height:.1f}" rx="{radius}"'
            return f'<rect x="{x:.1f}" y="{y:.1f}" {size} {paint("fill", colour)}/>'
        case Text(x, y, words, anchor, upright):
            place = f'transform="translate({x:.1f} {y:.1f}){" rotate(-90)" * upright}" text-anchor="{anchor}"'
            return f"<text {place} {paint('fill', INK)}>{escape(words)}</text>"


def as_pdf(figure: Figure) -> bytes:
    """With its font embedded, as publishers ask, and no date, so that the bytes never change."""
    from reportlab.pdfgen.canvas import Canvas

    size = (figure.width, figure.height)
    canvas = Canvas(None, size, invariant=True, initialFontName=_font(), initialFontSize=FONT_SIZE)
    canvas.setTitle(figure.title)
    for shape in figure.shapes:
        canvas.saveState()
        _draw(canvas, shape, figure.height)
        canvas.restoreState()
    return canvas.getpdfdata()


@cache
def _font() -> str:
    from reportlab.pdfbase import pdfmetrics, ttfonts

    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))  # it comes with reportlab
    return "Vera"


def _draw(canvas: Any, shape: Shape, top: float) -> None:
    named = {INK: "#000000", FAINT: "#d9d9d9"}
    match shape:
        case Line(points, colour, width, dashed):
            canvas.setStrokeColor(named.get(colour, colour))
            canvas.setLineWidth(width)
            canvas.setDash(_DASHES if dashed else ())
            path = canvas.beginPath()
            path.moveTo(points[0][0], top - points[0][1])
            for x, y in points[1:]:
                path.lineTo(x, top - y)
            canvas.drawPath(path)
        case Box(x, y, width, height, colour, radius):
            canvas.setFillColor(named.get(colour, colour))
            canvas.roundRect(x, top - y - height, width, height, radius, stroke=False, fill=True)
        case Text(x, y, words, anchor, upright):
            canvas.translate(x, top - y)
            canvas.rotate(90 * upright)
            write = {
                "start": canvas.drawString,
                "middle": canvas.drawCentredString,
                "end": canvas.drawRightString,
            }
            write[anchor](0, 0, words)
