"""The geometry of the report's charts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reliefbench.report.drawing import CHARACTER, FAINT, INK, Box, Figure, Line, Shape, Text

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 368, 48, 346, 10, 220
ROW = 15
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK, "#999999")
SHARES = (0, 0.2, 0.4, 0.6, 0.8, 1)
_MOST_DOTS = 10


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float] = SHARES

    @staticmethod
    def spanning(title: str, values: Sequence[float]) -> "Axis":
        """With up to seven round ticks that hold all the values."""
        low, high = min(values), max(values)
        rough = (high - low) / 5 or 0.01
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        first = math.floor(low / step)
        return Axis(title, [step * i for i in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def place(self, value: float, start: float, end: float) -> float:
        return start + (end - start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class Chart:
    """A point is x and y, and may have a deviation of y after them."""

    x: Axis
    y: Axis
    series: dict[str, list[tuple[float, ...]]]
    diagonal: bool = False
    paired: bool = False  # the series come in twos of one colour, the first dashed

    def figure(self, name: str, title: str, notes: Sequence[str] = ()) -> Figure:
        shapes, x, y = list(self._frame()), float(LEFT), BOTTOM + 54
        # A series keeps its colour in every chart of a study, even where another has no points.
        for number, (label, points) in enumerate(self.series.items()):
            if not points:
                continue
            colour = COLOURS[(number // 2 if self.paired else number) % len(COLOURS)]
            dashed = number % 2 == 0 if self.paired else number >= len(COLOURS)
            shapes += self._curve(points, colour, dashed)
            room = 30 + CHARACTER * len(label)
            if x > LEFT and x + room > WIDTH:
                x, y = LEFT, y + ROW
            shapes += [Line([(x, y - 3), (x + 16, y - 3)], colour, 2.5, dashed), Text(x + 20, y, label)]
            x += room
        return Figure(name, title, WIDTH, y + 6, shapes, tuple(notes))

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return self.x.place(x, LEFT, RIGHT), self.y.place(y, BOTTOM, TOP)

    def _frame(self) -> Iterator[Shape]:
        for tick in self.x.ticks:
            x = self.x.place(tick, LEFT, RIGHT)
            yield from (Line([(x, TOP), (x, BOTTOM)], FAINT), Text(x, BOTTOM + 15, _tick(tick), "middle"))
        for tick in self.y.ticks:
            y = self.y.place(tick, BOTTOM, TOP)
            yield from (Line([(LEFT, y), (RIGHT, y)], FAINT), Text(LEFT - 5, y + 3.5, _tick(tick), "end"))
        yield Text((LEFT + RIGHT) / 2, BOTTOM + 32, self.x.title, "middle")
        yield Text(10, (TOP + BOTTOM) / 2, self.y.title, "middle", upright=True)
        if self.diagonal:
            yield Line([(LEFT, BOTTOM), (RIGHT, TOP)], "#888888", dashed=True)

    def _curve(self, points: list[tuple[float, ...]], colour: str, dashed: bool) -> Iterator[Shape]:
        places = [self._at(*point[:2]) for point in points]
        yield Line(places, colour, 1.8, dashed)
        if len(points) <= _MOST_DOTS:
            yield from (Box(x - 2.5, y - 2.5, 5, 5, colour, 2.5) for x, y in places)
        for x, y, *deviation in points:
            yield from (
                Line([self._at(x, y - one), self._at(x, y + one)], colour) for one in deviation if one
            )


def _tick(value: float) -> str:
    return f"{round(value, 6):,.10g}"


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    text: str
    interval: Sequence[float] = ()


def bars(name: str, title: str, rows: Sequence[Bar], baseline: float | None, notes: Sequence[str]) -> Figure:
    """Scores from 0 to 1, with their intervals, and a dashed line at the baseline."""
    left = 8 + CHARACTER * max(len(bar.name) for bar in rows)
    length, height = max(WIDTH - left - 40, 180), (ROW + 3) * len(rows) + 2
    shapes: list[Shape] = []
    for number, bar in enumerate(rows):
        y = 2 + (ROW + 3) * number
        shapes += [
            Text(left - 6, y + 11, bar.name, "end"),
            Box(left, y, length, ROW, FAINT),
            Box(left, y, length * bar.value, ROW, COLOURS[5]),
            Text(left + length + 6, y + 11, bar.text),
        ]
        if bar.interval:
            shapes.append(Line([(left + length * end, y + ROW / 2) for end in bar.interval], width=2))
    if baseline is not None:
        shapes.append(
            Line([(left + length * baseline, y) for y in (0, height)], COLOURS[1], 1.5, dashed=True)
        )
    return Figure(name, title, left + length + 40, height, shapes, tuple(notes))
