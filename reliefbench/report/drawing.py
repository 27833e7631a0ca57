"""The drawing of charts with matplotlib. This module is slow to import, so import it only to draw."""

import io
import re
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from reliefbench.report.charts import BarChart, Chart, HeatMap, LineChart, Point, Series, Style

# matplotlib types its keys as literals, which differ between its releases.
_SETTINGS: dict[Any, object] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,  # a label such as "$5 to $10" is not a formula
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "svg.hashsalt": "reliefbench",  # otherwise an SVG file's ids are random
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e3e3e3",
    "xtick.bottom": False,
    "ytick.left": False,
}
# Lengths are in points. We place the axes ourselves, because a layout engine draws each figure twice.
_WIDTH = 380
_LINES_HEIGHT = 200
_BAR_HEIGHT = 19
_CELL_WIDTH = 36
_CELL_HEIGHT = 26
_SCALE_ROOM = 62
_AXIS_ROOM = 36
_LEGEND_ROW = 14
_LEGEND_HANDLE = 18
_LEGEND_GAP = 7
_MARGIN = 8
_LONGEST_LABEL = 48
_MOST_MARKERS = 10
_INK = "#222222"

Legend = list[tuple[Line2D, str]]


def draw(chart: Chart, formats: Iterable[str] = ("svg", "pdf")) -> dict[str, bytes]:
    """A chart's file in any of "svg", "pdf" and "png". The same chart gives the same bytes."""
    # The user's matplotlibrc would change the files.
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        warnings.filterwarnings("ignore", message="Glyph .* missing from font")
        figure = _figure(chart)
        texts = figure.findobj(Text)
        return {suffix: _saved(figure, texts, suffix) for suffix in formats}


def _saved(figure: Figure, texts: list[Text], suffix: str) -> bytes:
    # A PDF gets its letters as outlines. Publishers refuse Type 3 fonts, and embedding a TrueType font
    # takes longer than all the rest of the drawing.
    for text in texts:
        text.set_path_effects([Normal()] if suffix == "pdf" else [])
    no_date = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
    content = io.BytesIO()
    figure.savefig(content, format=suffix, metadata=no_date[suffix], dpi=150)
    return content.getvalue()


def _figure(chart: Chart) -> Figure:
    match chart:
        case LineChart():
            return _line_figure(chart)
        case BarChart():
            return _bar_figure(chart)
        case HeatMap():
            return _heat_figure(chart)


def _line_figure(chart: LineChart) -> Figure:
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    if chart.x.log_ticks:
        axes.set_xscale("log")
    legend: Legend = [(_draw_series(axes, series), series.label) for series in chart.series]
    if chart.diagonal:
        (diagonal,) = axes.plot([0, 1], [0, 1], color=_INK, linestyle=":", linewidth=1)
        legend.append((diagonal, chart.diagonal))
    axes.set(xlim=chart.x.limits, ylim=chart.y.limits)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if chart.x.log_ticks:
        axes.set_xticks(chart.x.log_ticks, [f"{tick:,}" for tick in chart.x.log_ticks])
        axes.minorticks_off()
    axes.grid()
    _lay_out(figure, axes, (chart.x.title, chart.y.title), legend, left=50, right=18, height=_LINES_HEIGHT)
    return figure


def _draw_series(axes: Axes, series: Series) -> Line2D:
    x, y = zip(*series.points, strict=True)
    if any(series.deviations):
        axes.errorbar(x, y, series.deviations, fmt="none", ecolor=series.style.colour, elinewidth=1)
    # A long curve needs markers only where its colour alone does not tell it from another.
    is_plain_curve = len(x) > _MOST_MARKERS and series.style.marker == Style.marker
    (line,) = axes.plot(
        x,
        y,
        color=series.style.colour,
        linestyle="--" if series.dashed else "-",
        marker="" if is_plain_curve else series.style.marker,
        markersize=3.5,
        markevery=1 + (len(x) - 1) // _MOST_MARKERS,
        clip_on=False,
    )
    return line


def _bar_figure(chart: BarChart) -> Figure:
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    rows = range(len(chart.bars))
    labels = [_tidy(bar.label) for bar in chart.bars]
    colours = [bar.style.colour for bar in chart.bars]
    axes.barh(rows, [bar.value for bar in chart.bars], height=0.72, color=colours, alpha=0.8)
    legend: Legend = []
    for row, bar in enumerate(chart.bars):
        axes.text(1.02, row, _tidy(bar.text), va="center", transform=axes.get_yaxis_transform())
        if bar.interval:
            (line,) = axes.plot(bar.interval, [row, row], color=_INK, linewidth=1, marker="|")
            legend = [(line, "95% interval")]
    if chart.baseline:
        label, value = chart.baseline
        legend.append((axes.axvline(value, color=_INK, linestyle="--", linewidth=1, clip_on=False), label))
    axes.set_yticks(rows, labels)
    axes.set(xlim=chart.x.limits, ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    left = _widest(labels) + 26
    right = _widest(bar.text for bar in chart.bars) + 12
    height = _BAR_HEIGHT * max(len(rows), 2)
    _lay_out(figure, axes, (chart.x.title, chart.y_title), legend, left=left, right=right, height=height)
    return figure


def _heat_figure(chart: HeatMap) -> Figure:
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    lowest, highest = chart.scale.limits or (0, 1)
    mesh = axes.pcolormesh(chart.values, cmap="Blues", vmin=lowest, vmax=highest, edgecolors="white")
    square = Line2D([], [], linestyle="", marker="s", markersize=8, color=_INK, fillstyle="none")
    legend: Legend = [(square, chart.diagonal)] if chart.diagonal else []
    for row, (values, texts) in enumerate(zip(chart.values, chart.texts, strict=True)):
        for column, (value, text) in enumerate(zip(values, texts, strict=True)):
            is_dark = value > lowest + 0.65 * (highest - lowest)
            colour = "white" if is_dark else _INK
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=8)
        if chart.diagonal:
            outline = Rectangle((row, row), 1, 1, fill=False, edgecolor=_INK, linewidth=1.2, clip_on=False)
            axes.add_patch(outline)

    rows = list(map(_tidy, chart.rows))
    columns = list(map(_tidy, chart.columns))
    axes.set_yticks([place + 0.5 for place in range(len(rows))], rows)
    places = [place + 0.5 for place in range(len(columns))]
    axes.set_xticks(places, columns, rotation=30, ha="right", rotation_mode="anchor")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    scale = figure.colorbar(mesh, axes.inset_axes((1.03, 0, 0.04, 1)), label=_tidy(chart.scale.title))
    scale.ax.spines[:].set_visible(False)
    if scale.solids:
        scale.solids.set_rasterized(False)
        scale.solids.set_edgecolor("face")  # or a viewer shows the seams between its bands
    grid_width = _CELL_WIDTH * len(columns)
    _lay_out(
        figure,
        axes,
        (chart.x_title, chart.y_title),
        legend,
        left=_widest(rows) + 26,
        right=_SCALE_ROOM + 0.07 * max(grid_width - _WIDTH / 2, 0),
        height=_CELL_HEIGHT * max(len(rows), 4),
        least_width=grid_width,
        slanted_labels=_widest(columns) / 2,
    )
    return figure


def _lay_out(
    figure: Figure,
    axes: Axes,
    titles: tuple[str, str],
    legend: Legend,
    *,
    left: float,
    right: float,
    height: float,
    least_width: float = 0,
    slanted_labels: float = 0,
) -> None:
    """Size the figure around axes of this height and these side margins, with the legend below them.

    `slanted_labels` is the further room that the labels under the axes need.
    """
    labels = [_tidy(label) for _, label in legend]
    width = max(_WIDTH, left + right + max(least_width, _WIDTH / 2))
    column_width = _LEGEND_HANDLE + _widest(labels) + 3 * _LEGEND_GAP
    columns = max(min(int(width // column_width), len(legend)), 1)
    legend_rows = -(-len(legend) // columns)
    bottom = _AXIS_ROOM + slanted_labels + _LEGEND_ROW * legend_rows + _MARGIN
    total_height = bottom + height + _MARGIN
    figure.set_size_inches(width / 72, total_height / 72)
    axes.set_position(
        (left / width, bottom / total_height, 1 - (left + right) / width, height / total_height)
    )

    # With their places given, matplotlib need not measure every tick label to place the titles.
    axes.set_xlabel(_tidy(titles[0]))
    axes.set_ylabel(_tidy(titles[1]))
    axes.xaxis.set_label_coords(0.5, -(20 + slanted_labels) / height)
    axes.yaxis.set_label_coords((14 - left) / (width - left - right), 0.5)
    axes.set_title("", y=1)

    # matplotlib's own legend measures every entry many times over, which takes a third of all the drawing.
    legend_left = (width - columns * column_width) / 2 + _LEGEND_GAP
    for number, (sample, _) in enumerate(legend):
        row, column = divmod(number, columns)
        place = (legend_left + column * column_width, _MARGIN + (legend_rows - row - 0.5) * _LEGEND_ROW)
        _draw_legend_entry(figure, sample, labels[number], place)


def _draw_legend_entry(figure: Figure, sample: Line2D, label: str, place: Point) -> None:
    """A short line that looks like `sample`, and its label. `place` is in points from the lower left."""
    x, y = place
    in_points = Affine2D().scale(1 / 72) + figure.dpi_scale_trans
    line = Line2D([x, x + _LEGEND_HANDLE / 2, x + _LEGEND_HANDLE], [y] * 3, markevery=[1])
    line.update_from(sample)
    line.set(transform=in_points, clip_on=False)
    figure.add_artist(line)
    # On the baseline, so that labels with and without descenders are level.
    figure.text(x + _LEGEND_HANDLE + _LEGEND_GAP, y - 3, label, transform=in_points)


def _tidy(label: str) -> str:
    """A label on one line, cut to a length that fits. XML allows no control characters."""
    label = " ".join(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", label).split())
    if len(label) > _LONGEST_LABEL:
        return label[: _LONGEST_LABEL - 1] + "\N{HORIZONTAL ELLIPSIS}"
    return label


def _widest(labels: Iterable[str]) -> float:
    font = FontProperties()
    widths = [text_to_path.get_text_width_height_descent(label, font, ismath=False)[0] for label in labels]
    return max(widths, default=0)
