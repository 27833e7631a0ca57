"""The geometry of the report's line charts, which the template draws as SVG."""

from dataclasses import dataclass
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 44, 344, 10, 220
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999999")


@dataclass(frozen=True)
class Chart:
    title: str
    x: str
    y: str
    series: dict[str, list[dict[str, Any]]]
    widest: float = 1
    diagonal: bool = False
    paired: bool = False  # the series come in twos of one colour, the first dashed

    def lines(self) -> list[dict[str, Any]]:
        """A series keeps its colour in every chart of a study, even where another has no points."""
        return [
            {
                "name": name,
                "colour": COLOURS[(number // 2 if self.paired else number) % len(COLOURS)],
                "dashed": number % 2 == 0 if self.paired else number >= len(COLOURS),
                "points": [(self._across(row[self.x]), self._up(row[self.y])) for row in rows],
            }
            for number, (name, rows) in enumerate(self.series.items())
            if rows
        ]

    def ticks(self) -> list[dict[str, Any]]:
        return [
            {
                "x": self._across(share * self.widest),
                "y": self._up(share),
                "x_text": f"{share:g}" if self.widest == 1 else f"{share * self.widest:,.0f}",
                "y_text": f"{share:g}",
            }
            for share in (0, 0.2, 0.4, 0.6, 0.8, 1)
        ]

    def _across(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * value / self.widest, 1)

    def _up(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value, 1)
