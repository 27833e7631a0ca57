"""Charts as plain data. `drawing` turns them into files, so that describing one needs no matplotlib."""

from dataclasses import dataclass

Point = tuple[float, float]

# Okabe and Ito's palette, which colour-blind readers can tell apart, and then some of Paul Tol's.
_COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
    "#332288", "#882255", "#999933", "#222222", "#aa4499", "#117733",
)  # fmt: skip
_MARKERS = ("o", "s", "^", "D", "v")


@dataclass(frozen=True)
class Style:
    """How one series looks. `marker` is one of matplotlib's."""

    colour: str
    marker: str = "o"


BASELINE_STYLE = Style("#8c8c8c")


def nth_style(number: int) -> Style:
    """The style of a series by its number, from 0. When the colours run out, the marker changes."""
    cycle, position = divmod(number, len(_COLOURS))
    return Style(_COLOURS[position], _MARKERS[cycle % len(_MARKERS)])


@dataclass(frozen=True)
class Axis:
    """An axis, which fits its data unless it has `limits`. With `log_ticks`, its scale is logarithmic."""

    title: str
    limits: tuple[float, float] | None = None
    log_ticks: tuple[int, ...] = ()


@dataclass(frozen=True)
class Series:
    """One line of a chart. `deviations`, if any, has the length of an error bar for each point."""

    label: str
    style: Style
    points: list[Point]
    deviations: tuple[float, ...] = ()
    dashed: bool = False


@dataclass(frozen=True)
class LineChart:
    """Lines over two axes. `diagonal` names a dashed line from (0, 0) to (1, 1), if there is one."""

    x: Axis
    y: Axis
    series: list[Series]
    diagonal: str = ""


@dataclass(frozen=True)
class Bar:
    """One bar. `text` is its value as the reader should see it."""

    label: str
    style: Style
    value: float
    text: str
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class BarChart:
    """Horizontal bars, from the top down. `baseline` is the label and the value of a dashed line."""

    x: Axis
    y_title: str
    bars: list[Bar]
    baseline: tuple[str, float] | None = None


@dataclass(frozen=True)
class HeatMap:
    """A grid of shaded cells, from the top left. `values` and `texts` have a list for each row.

    A value that is NaN leaves its cell blank. `diagonal` names the outline of the diagonal's cells.
    """

    x_title: str
    y_title: str
    scale: Axis
    columns: list[str]
    rows: list[str]
    values: list[list[float]]
    texts: list[list[str]]
    diagonal: str = ""


Chart = LineChart | BarChart | HeatMap


@dataclass(frozen=True)
class Plot:
    """A chart in the report. `name` is the stem of its files, and `subject` the study that it shows."""

    name: str
    subject: str
    caption: str
    chart: Chart
    notes: tuple[str, ...] = ()
